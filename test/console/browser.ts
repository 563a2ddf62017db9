import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { ADMIN_KEY } from '../server/served.js';
import { needsProgram } from '../support/needs.js';

let launching: ReturnType<typeof chromium.launch> | undefined;

afterAll(async () => (await launching)?.close());

/**
 * A page of real Chromium, opened at the sign-in link of `key`. The test fails if the page throws, breaks its
 * content security policy or asks for anything from another server.
 */
export async function openConsole(test, url, { key = ADMIN_KEY, ...options } = {}) {
  const executablePath = needsProgram(test, 'chromium');
  launching ??= chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  const context = await (await launching).newContext({ locale: 'en-US', ...options });
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => request.url().includes(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(key ? `${url}/#key=${key}` : url);
  if (key) await page.getByRole('navigation').first().waitFor();
  return page;
}

/** Sends a message from the chat page. */
export async function say(page, text) {
  await page.getByRole('textbox', { name: 'Message' }).fill(text);
  await page.keyboard.press('Enter');
}

/** Clicks the one button of this name. */
export function press(within, name) {
  return within.getByRole('button', { name, exact: true }).click();
}

/** Waits until a text is on show. */
export function sees(within, text) {
  return within.getByText(text).first().waitFor();
}

import { createHandler } from 'agent-reach/server';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { ADMIN_KEY, served } from '../server/served.js';
import { openConsole, press, sees } from './browser.js';

test('the first-start link signs in, leaves no key in the address, and lasts until signing out', async (context) => {
  const { url } = await served([]);
  const page = await openConsole(context, url);
  await sees(page, 'Ask helper anything');
  expect(page.url()).toBe(`${url}/#/chat`);

  await page.reload();
  await press(page, 'Sign out');
  await sees(page, 'Sign in to Agent-Reach');
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(ADMIN_KEY);
});

test('a shared link opens after a key is typed, shows only what the role allows, and ends with the key', async (context) => {
  const { url, reach, admin, userOf } = await served(['Hi.']);
  const lin = await userOf('lin');
  await lin.run({ input: 'A task of her own' });
  const foreign = await admin.run({ input: 'A task of the admin' });
  const page = await openConsole(context, url, { key: null });
  await page.goto(`${url}/#/tasks`);

  await page.getByLabel('API key').fill('not-the-key');
  await press(page, 'Sign in');
  await sees(page, 'The key is unknown or has been revoked.');
  await page.getByLabel('API key').fill(` ${lin.key} `);
  await press(page, 'Sign in');
  await sees(page, 'A task of her own');
  await expect.poll(() => page.getByRole('listitem').count()).toBe(1);
  await expect.poll(() => page.getByRole('link', { name: 'Evals' }).count()).toBe(0);

  await page.goto(`${url}/#/tasks/${foreign.id}`);
  await sees(page, 'task_not_found');
  await reach.keys.revoke(lin.keyId);
  await page.goto(`${url}/#/tasks`);
  await sees(page, 'Sign in to Agent-Reach');
});

test('the first load is small, needs no key, and comes with a strict policy under any base path', async () => {
  const { reach } = await served([]);
  const handler = await createHandler(reach, { basePath: '/agents', log: pino({ enabled: false }) });
  onTestFinished(() => handler.close());
  const get = (path, headers) => handler.fetch(new Request(new URL(path, 'http://localhost/agents/'), { headers }));

  expect((await get('/agents')).headers.get('location')).toBe('/agents/');
  const page = await get('.');
  expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  let bytes = 0;
  for (const [, path] of (await page.text()).matchAll(/(?:src|href)="(.+?)"/g)) {
    const asset = await get(path, { 'accept-encoding': 'gzip' });
    expect(asset.headers.get('content-encoding')).toBe('gzip');
    bytes += (await asset.arrayBuffer()).byteLength;
  }
  expect(bytes).toBeGreaterThan(20_000);
  expect(bytes).toBeLessThan(200_000);
  expect((await get('assets/..%2F..%2Findex.js')).status).toBe(404);
});

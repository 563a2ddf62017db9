import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { served } from '../server/served.js';
import { spyTool } from '../support/runtime.js';
import { openConsole, press, sees } from './browser.js';

test('a trace gives each step by a link that can be shared, and a task can be replayed, forked and rolled back', async (context) => {
  const write = { calls: [call('write_file', { path: '报告.md', content: 'Findings' })], usage: { cost: 0.25 } };
  const { url, admin, folder } = await served([write, 'Written.'], { tools: ['write_file'] });
  await admin.run({ input: 'Write the report' });
  const page = await openConsole(context, url);
  await page.getByRole('link', { name: 'Tasks' }).click();
  await page.getByRole('link', { name: /Write the report/ }).click();

  const steps = page.getByRole('list', { name: 'Steps' });
  await steps.getByRole('button', { name: /scripted\/model.*\$0\.25/ }).click();
  await sees(page.locator('.detail'), 'Write the report');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.reload();
  await sees(page.locator('.detail'), '"content": "Findings"');

  await press(page, 'Artifacts');
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download')]);
  expect(readFileSync(await download.path(), 'utf8')).toBe('Findings');

  await press(page, 'Replay');
  await sees(page, 'takes the same');
  await page.keyboard.press('Escape');
  await press(page, 'Roll back');
  await press(page, 'Confirm');
  await sees(page, 'Undone');
  expect(existsSync(join(folder, 'workspace/报告.md'))).toBe(false);
  await page.keyboard.press('Escape');

  await press(page, 'Fork');
  await page.getByLabel('First step').fill('turn/2');
  await press(page, 'Start the fork');
  await sees(page, 'Forked from');
});

test('a workflow is drawn with its progress, which follows an approval to a failure', async (context) => {
  const nodes = {
    start: { kind: 'start', next: 'pay' },
    pay: { kind: 'tool', tool: 'pay', next: 'check' },
    check: { kind: 'end', fail: 'The books do not add up.' },
  };
  const agent = { workflow: { nodes } };
  const { url, admin } = await served([], { tools: [spyTool('pay', 'external')], agent });
  const task = await admin.run({ input: 'Pay the bill' });
  const page = await openConsole(context, url);
  await page.goto(`${url}/#/tasks/${task.id}`);
  const drawn = () => page.locator('.graph button').allTextContents();

  await expect.poll(drawn).toEqual(['startCompleted', 'payWaiting', 'checkNot reached']);
  await press(page, 'Approve');
  await expect.poll(drawn).toEqual(['startCompleted', 'payCompleted', 'checkFailed']);
  await sees(page.getByRole('alert'), 'The books do not add up.');
});

test('the list is live and filtered, and scrolls to its end with only the rows in view', async (context) => {
  const script = ({ messages }) => (messages[0].text.includes('Doomed') ? Promise.reject(new Error('No')) : 'Done.');
  const { url, reach } = await served(script, { replays: false });
  for (let number = 1; number <= 330; number++) await reach.run({ input: `Task ${number}.` });
  const page = await openConsole(context, url);
  await page.getByRole('textbox', { name: 'Message' }).press('Escape');
  await page.keyboard.type('gt');
  await sees(page, 'Task 330.');

  await reach.run({ input: 'Doomed' });
  await sees(page, 'Doomed');
  async function lastRow() {
    await page.locator('.virtual').evaluate((list) => list.scrollTo(0, list.scrollHeight));
    return page.getByRole('listitem').last().innerText();
  }
  await expect.poll(lastRow).toContain('Task 1.');
  await expect.poll(() => page.getByRole('listitem').last().getAttribute('aria-setsize')).toBe('331');
  await expect.poll(() => page.getByRole('listitem').count()).toBeLessThan(50);

  await page.getByRole('combobox', { name: 'Status' }).selectOption('failed');
  await expect.poll(() => page.getByRole('listitem').allInnerTexts()).toEqual([expect.stringContaining('Doomed')]);
  expect(page.url()).toBe(`${url}/#/tasks?status=failed`);
});

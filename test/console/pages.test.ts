import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EvalRuns, loadSuite, runSuite } from 'agent-reach/evals';
import { call, scriptedModel } from 'agent-reach/testing';
import axe from 'axe-core';
import { expect, test } from 'vitest';
import { served } from '../server/served.js';
import { scratchFolder, spyTool } from '../support/runtime.js';
import { openConsole, press, sees } from './browser.js';

const SUITE = 'repeats: 1\ncases: [{ id: greeting, input: Hello, expect: { text: Hi, rubric: It is polite. } }]';

/** A server with something on every page. */
async function busyServer() {
  const folder = scratchFolder();
  const script = [call('lookup', { key: 'a' }), { text: 'A [link](https://a.example)', calls: [call('wipe')] }];
  const tools = [spyTool('lookup', 'read', ({ key }) => `Found ${key}`), spyTool('wipe', 'dangerous')];
  const world = await served(script, { tools, folder, skills: [join(folder, 'skills')] });
  const { reach, admin } = world;
  const task = await admin.run({ input: 'Look it up', thread: 'first' });

  await reach.skills.create('counter');
  await reach.memory.import({ user: 'local', content: '{"text":"Acme is cheaper.","tainted":true}' });
  writeFileSync(join(folder, 'suite.yaml'), SUITE);
  writeFileSync(join(folder, 'refunds.md'), 'A refund takes five days.');
  await reach.knowledge.add({ collection: 'handbook', sources: [join(folder, 'refunds.md')] });
  await admin.post('/v1/schedules', { body: { cron: '0 9 1 1 *', input: 'Happy new year' } });

  const data = join(folder, '.reach');
  const judge = scriptedModel(['{"reason":"It greets.","passed":true}']);
  const runs = [];
  for (const label of ['Hi', 'Bye']) {
    const config = { data, embedder: 'none', model: scriptedModel([label]), agents: { greeter: {} } };
    runs.push((await runSuite(await loadSuite(join(folder, 'suite.yaml')), { config, judge, label })).id);
  }
  return { ...world, task, runs, data };
}

async function seriousIssues(page) {
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${page.url()} ${id}: ${html}`));
}

test.for([
  { name: 'light, in English', locale: 'en-US', first: 'Chat' },
  {
    name: 'dark, in Chinese, on a phone',
    locale: 'zh-CN',
    first: '对话',
    colorScheme: 'dark',
    viewport: { width: 375, height: 700 },
  },
])('axe finds no serious issue on any page: $name', async ({ name, first, ...options }, context) => {
  const { url, task, runs } = await busyServer();
  const page = await openConsole(context, url, options);
  await sees(page.getByRole('heading'), first);
  await page.evaluate(axe.source);

  const pages = {
    'chat/first': '.approval .primary',
    approvals: '.approval .primary',
    tasks: 'li',
    [`tasks/${task.id}`]: '.detail',
    overview: '.tiles .facts',
    skills: '.detail',
    'skills?view=skills': '.card',
    memory: 'td',
    schedules: 'td',
    evals: 'td',
    [`evals/${runs[0]}?later=${runs[1]}`]: '.notice',
    [`evals/${runs[1]}?trial=1`]: 'dialog pre',
  };
  const issues = [];
  for (const [path, loaded] of Object.entries(pages)) {
    await page.goto(`${url}/#/${path}`);
    await page.locator(`main ${loaded}`).first().waitFor();
    issues.push(...(await seriousIssues(page)));
    expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), path).toBe(0);
  }
  await page.locator('.account button').last().dispatchEvent('click');
  await page.locator('.sign-in').waitFor();
  expect([...issues, ...(await seriousIssues(page))]).toEqual([]);
});

test('an admin verifies the audit, tries a tool, tests a skill, and edits memory, schedules and verdicts', async (context) => {
  const { url, reach, runs, data } = await busyServer();
  const page = await openConsole(context, url);
  const open = (path) => page.goto(`${url}/#/${path}`);
  async function confirm(name) {
    await press(page, name);
    await press(page.getByRole('dialog'), 'Confirm');
  }

  await open('overview');
  await press(page, 'Verify');
  await sees(page, 'The record is intact');

  await open('skills?tool=lookup');
  await page.getByLabel('Arguments').fill('{ "key": "k1" }');
  await press(page, 'Run');
  await sees(page, 'Found k1');
  await press(page, 'Skills');
  await confirm('Run tests');
  await sees(page, 'Passed');

  const memories = async () => (await reach.memory.list({ user: 'local' })).items;
  await open('memory?q=Acme');
  await confirm('Confirm');
  await expect.poll(memories).toMatchObject([{ text: 'Acme is cheaper.', tainted: false }]);
  await confirm('Delete');
  await sees(page, 'Nothing matches');
  await open('memory?view=knowledge&q=refund');
  await sees(page, 'A refund takes five days.');
  await page.getByLabel('Search knowledge').fill('');
  await confirm('Remove');
  await expect.poll(() => reach.knowledge.search({ query: 'refund' })).toEqual([]);

  await open('schedules');
  await press(page, 'Pause');
  await press(page, 'Edit');
  await page.getByLabel('Cron').fill('at nine');
  await press(page, 'Save');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await page.getByLabel('Cron').fill('0 8 1 1 *');
  await press(page, 'Save');
  await expect.poll(() => reach.schedules.list()).toMatchObject([{ cron: '0 8 1 1 *', paused: true }]);

  await open(`evals/${runs[0]}?view=sample`);
  await press(page, 'Overrule');
  await expect.poll(async () => (await new EvalRuns({ data }).get(runs[0])).trials[0].passed).toBe(false);
});

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { embeddedOnly } from '../support/database.js';
import { openRuntime, scratchFolder, spyTool } from '../support/runtime.js';
import { DONE, delta, finish, mockProvider, piece, stream, usage } from './mock-provider.js';

const MAIN = new URL('../../dist/cli/main.js', import.meta.url).pathname;

/** Each task makes one tool call and two model calls, of 1,000 tokens in (400 cached) and 100 out. */
async function runtimeWithTasks(folder = scratchFolder()) {
  const counts = usage(1000, 100, { prompt_cache_hit_tokens: 400 });
  const { config } = await mockProvider((response, { body }) => {
    const step = body.messages.at(-1).role === 'tool' ? delta({ content: 'Done' }) : piece({ id: 'a' }, 'lookup', '{}');
    stream(step, finish(), counts, DONE)(response);
  });
  const tools = [spyTool('lookup', 'read', () => '北京今天晴')];
  const reach = await openRuntime(
    {
      providers: { paid: { ...config, price: { input: 2, cachedInput: 0.5, output: 10 } }, other: config },
      agents: { priced: { model: 'paid/m', tools }, unpriced: { model: 'other/m', tools } },
    },
    folder,
  );
  vi.setSystemTime(new Date('2027-03-01T23:59'));
  onTestFinished(() => vi.useRealTimers());
  await reach.run({ agent: 'priced', user: '小王', input: 'Go' });
  vi.setSystemTime(new Date('2027-03-02T00:01'));
  await reach.run({ agent: 'priced', user: 'ann', input: 'Go' });
  await reach.run({ agent: 'unpriced', user: 'ann', input: 'Go' });
  vi.useRealTimers();
  return reach;
}

const TASK_COST = (2 * (600 * 2 + 400 * 0.5 + 100 * 10)) / 1e6;

test('usage is added up by model, and an unknown price is not counted as free', async () => {
  const { items, total } = await (await runtimeWithTasks()).usage();
  expect(items).toMatchObject([
    { model: 'other/m', tasks: 1, modelCalls: 2, cost: null },
    {
      model: 'paid/m',
      tasks: 2,
      inputTokens: 4000,
      cachedTokens: 1600,
      outputTokens: 400,
      cost: expect.closeTo(2 * TASK_COST, 9),
    },
  ]);
  expect(total).toMatchObject({ tasks: 3, toolCalls: 3, cost: null, knownCost: expect.closeTo(2 * TASK_COST, 9) });
});

test('usage is grouped and filtered by user, agent, tool and local day', async () => {
  const reach = await runtimeWithTasks();
  const items = async (query) => (await reach.usage(query)).items;
  expect(await items({ by: ['day', 'user'] })).toMatchObject([
    { day: '2027-03-01', user: '小王', tasks: 1 },
    { day: '2027-03-02', user: 'ann', tasks: 2 },
  ]);
  expect(await items({ by: ['agent'], user: '小王' })).toMatchObject([
    { agent: 'priced', modelCalls: 2, toolCalls: 1 },
  ]);
  expect(await items({ by: ['tool'], since: '2027-03-02' })).toMatchObject([
    { tool: 'lookup', toolCalls: 2, modelCalls: 0 },
  ]);
  expect(await items({ by: ['user'], until: '2027-03-01' })).toMatchObject([{ user: '小王' }]);
  await expect(reach.usage({ since: '2027-02-30' })).rejects.toMatchObject({ code: 'invalid_request' });
});

test('a report counts every task, however many pages they fill', async () => {
  const reach = await runtimeWithTasks();
  await Promise.all(Array.from({ length: 205 }, () => reach.run({ agent: 'priced', input: 'Go' })));
  expect((await reach.usage({ user: 'local' })).total).toMatchObject({ tasks: 205, modelCalls: 410, toolCalls: 205 });
});

test('`reach usage` prints a table with a total', embeddedOnly, async () => {
  const cwd = scratchFolder();
  await runtimeWithTasks(cwd);
  const { stdout } = await promisify(execFile)(process.execPath, [MAIN, 'usage', '--by', 'agent'], { cwd });
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ['AGENT', 'TASKS', 'MODEL CALLS', 'INPUT', 'CACHED', 'OUTPUT', 'REASONING', 'COST'],
    ['priced', '2', '4', '4000', '1600', '400', '0', '$0.0096'],
    ['unpriced', '1', '2', '2000', '800', '200', '0', 'unknown'],
    ['Total', '3', '6', '6000', '2400', '600', '0', '$0.0096 + unknown'],
  ]);
});

import { call } from 'agent-reach/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scriptedRuntime, spyTool } from '../support/runtime.js';

const NAMES = [...'abcdef'];

async function alertsOf(script, alerts = {}) {
  const tools = NAMES.map((name) => spyTool(name, 'write'));
  const { reach } = await scriptedRuntime([...script, 'Over.'], { tools, policy: { alerts } });
  const task = await reach.run({ input: 'Go' });
  const events = await reach.task(task.id).journal();
  return { reach, task, tools, kinds: events.filter(({ type }) => type === 'alert.raised').map(({ kind }) => kind) };
}

const calls = (names) => [...names].map((name, n) => call(name, { n }));

test.each([
  ['three refusals', 'xyz', ['denials']],
  ['two refusals', 'xya', []],
  ['a jump from one tool to many', 'aaaaaaabcdefabc', ['entropy']],
  ['many tools throughout', 'abcdefabcdefabc', []],
])('%s raises %3$j', async (_, names, kinds) => {
  expect(await alertsOf([calls(names)])).toMatchObject({ kinds, task: { status: 'completed' } });
});

test.each([
  ['2027-03-01T02:00:00Z', []],
  ['2027-03-01T12:00:00Z', ['afterHours']],
  ['2027-03-06T02:00:00Z', ['afterHours']],
])('bulk changes at %s raise %j in Shanghai', async (now, kinds) => {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(now) });
  onTestFinished(() => void vi.useRealTimers());
  const workingHours = { from: '09:00', to: '18:00', timeZone: 'Asia/Shanghai' };
  expect(await alertsOf([calls('aaa')], { bulk: 3, workingHours })).toMatchObject({ kinds });
});

test.each([
  ['approve', 'completed', 1],
  ['deny', 'cancelled', 0],
])('an alert can pause its task, which on %s is %s', async (answer, status, ran) => {
  const { reach, task, tools } = await alertsOf([calls('xyz'), call('a')], { pause: ['denials'] });
  expect([task.pending, tools[0].calls]).toMatchObject([[{ tool: 'continue_task' }], []]);
  expect(await (await reach.approvals[answer](task.pending[0].id)).wait()).toMatchObject({ status });
  expect(tools[0].calls).toHaveLength(ran);
});

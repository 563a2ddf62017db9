import { toolFailure } from 'agent-reach';
import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { scriptedRuntime, spyTool, untilAborted } from '../support/runtime.js';

const endless = ({ turn }) => ({ text: `Step ${turn}.`, calls: [call('next', { turn })] });

async function spend(limits, script = endless, tool = spyTool('next', 'read')) {
  const { reach, model } = await scriptedRuntime(script, { tools: [tool], agent: { limits } });
  return { task: await reach.run({ input: 'Go' }), model, tool };
}

test('15 steps end a task with its partial output and a report of where, why and what to try', async () => {
  const { task, model } = await spend({});
  expect(model.requests).toHaveLength(15);
  expect(task).toMatchObject({
    status: 'failed',
    output: 'Step 14.',
    failure: {
      code: 'step_limit',
      message: expect.stringMatching(/15 steps.*next\(\{"turn":14\}\)/),
      hint: expect.stringContaining('limits.steps'),
    },
  });
});

test('the budget of tool calls holds within one parallel batch', async () => {
  const { task, tool } = await spend({ toolCalls: 3 }, () => [1, 2, 3, 4, 5].map((n) => call('next', { n })));
  expect(task.failure.code).toBe('tool_call_limit');
  expect(tool.calls.length).toBeLessThanOrEqual(3);
});

test('a task that needs exactly its budget of tool calls completes', async () => {
  const { task } = await spend({ toolCalls: 1 }, [call('next'), 'Done.']);
  expect(task.status).toBe('completed');
});

test.each([
  ['tokens', 250, { inputTokens: 90, outputTokens: 10 }, 'token_limit', 3],
  ['cost', 1, { cost: 0.6 }, 'cost_limit', 2],
  ['cost', 1, { cost: undefined }, 'cost_unknown', 1],
])('a budget of %s %d with calls that use %o ends as %s', async (name, limit, usage, code, steps) => {
  const { task } = await spend({ [name]: limit }, (request) => ({ ...endless(request), usage }));
  expect(task).toMatchObject({ failure: { code }, usage: { steps } });
});

test('the budget of seconds stops a call in flight', async () => {
  const stuck = spyTool('next', 'read', (_, { signal }) => untilAborted(signal));
  const { task } = await spend({ seconds: 0.2 }, endless, stuck);
  expect(task.failure.code).toBe('time_limit');
});

test('time spent waiting for a person is not counted', async () => {
  const { reach } = await scriptedRuntime([call('send'), 'Sent.'], { tools: [spyTool('send', 'external')] });
  const { id, pending } = await reach.run({ input: 'Go' });
  await new Promise((resolve) => setTimeout(resolve, 50));
  const { usage } = await (await reach.approvals.approve(pending[0].id)).wait();

  const [began, paused, resumed, ended] = (await reach.task(id).journal())
    .filter(({ type }) => /^task\.(started|waiting|finished)$/.test(type))
    .map(({ at }) => at);
  expect(resumed - paused).toBeGreaterThan(40);
  expect(Math.round(usage.seconds * 1000)).toBeLessThanOrEqual(paused - began + (ended - resumed));
});

test('five failed steps in a row end a task, and a success starts the count again', async () => {
  const flaky = spyTool('next', 'read', ({ turn }) => (turn === 3 ? 'ok' : toolFailure('fatal', { message: 'Down.' })));
  const { task } = await spend({}, endless, flaky);
  expect(task).toMatchObject({
    failure: { code: 'failure_limit', message: expect.stringContaining('Down.') },
    usage: { steps: 9 },
  });
});

test('a call repeated with the same successful result is warned about, then stopped', async () => {
  const { task, model } = await spend({}, () => call('next'));
  expect(model.requests[1].messages.at(-1).role).toBe('tool');
  expect(model.requests[2].messages.at(-1).text).toMatch(/made this call before/);
  expect(task).toMatchObject({ failure: { code: 'no_progress' }, usage: { steps: 6 } });
});

test('two calls that take turns are no progress either', async () => {
  const { task } = await spend({}, ({ turn }) => call('next', { side: turn % 2 }));
  expect(task.failure.code).toBe('no_progress');
});

test.each([
  ['a polling tool', spyTool('next', 'read', undefined, { polling: true })],
  ['a call whose result changes', spyTool('next', 'read', (_, { idempotencyKey }) => idempotencyKey)],
])('%s may be repeated', async (_, tool) => {
  const { task } = await spend({}, ({ turn }) => (turn < 10 ? call('next') : 'Ready.'), tool);
  expect(task.status).toBe('completed');
});

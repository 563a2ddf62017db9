import { execFileSync } from 'node:child_process';
import { createRuntime } from 'agent-reach';
import { call, scriptedModel, scriptedServer } from 'agent-reach/testing';
import { fetch } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { withJoined } from '../support/joined.js';
import { reopened } from '../support/replay-tasks.js';
import { replayAtEnd } from '../support/replays.js';
import { latch, openRuntime, scratchFolder, spyTool, untilAborted } from '../support/runtime.js';
import { cast, orders, report } from './cast.js';

const open = (lead, script, agents = {}, folder = undefined) =>
  openRuntime({ model: scriptedModel(script), agents: { lead, ...agents } }, folder);
const request = { agent: 'lead', input: 'go' };
const fanOut = (run, team) =>
  Promise.all(team.members.map(({ name }) => team.delegate(run, name, { agent: name, input: name })));

describe('a pattern of your own', () => {
  test('it runs agents, calls tools, asks the model and a person, and does none of it twice', async () => {
    const save = spyTool('save', 'write', ({ text }) => text.length);
    const pattern = async (run, team) => {
      const draft = await team.delegate(run, 'draft', { agent: 'writer', input: team.input });
      const { text } = await team.generate(run, 'title', { messages: [{ role: 'user', text: draft.output }] });
      const { data } = await team.call(run, 'save', 'save', { text });
      return { draft, text, data, answer: await team.ask(run, 'ask', 'Good?') };
    };
    const reach = await open({ pattern, team: ['writer'], tools: [save] }, ({ messages }) => `${messages[0].text}!`, {
      writer: {},
    });
    const task = reach.task((await reach.run(request)).id);
    await task.answer('Yes');
    const { output, usage } = await task.wait();
    const draft = { id: 'draft', agent: 'writer', input: 'go', status: 'completed', output: 'go!' };
    expect(output).toEqual({ draft, text: 'go!!', data: 4, answer: 'Yes' });
    expect([usage.steps, save.calls.length]).toEqual([2, 1]);
  });

  test('it reaches no agent and no tool outside its team', async () => {
    const reach = await open({ pattern: (run, team) => team.delegate(run, 'x', { agent: 'other', input: 'x' }) }, [], {
      other: { pattern: (run, team) => team.call(run, 'x', 'read_file', { path: 'a' }) },
    });
    expect((await reach.run(request)).failure.code).toBe('unknown_agent');
    expect((await reach.run({ agent: 'other', input: 'go' })).output.status).toBe('denied');
  });

  const asks = (run, team, key) => team.generate(run, key, { messages: [{ role: 'user', text: key }] });
  const endless = async (run, team) => {
    for (let count = 1; count < 50; count++) await asks(run, team, `${count}`);
  };

  test('its model calls are its steps, which a person may extend', async () => {
    const reach = await open({ pattern: endless, limits: { steps: 2 }, onLimit: 'handover' }, () => 'More.');
    const { pending, usage } = await reach.run(request);
    const again = await (await reach.approvals.approve(pending[0].id)).wait();
    const ended = await (await reach.approvals.deny(again.pending[0].id)).wait();
    expect([usage.steps, ended.usage.steps, ended.failure.code]).toEqual([2, 4, 'step_limit']);
  });

  test('the branch that got the last step keeps it after a resume, though the other then asks first', async () => {
    const late = latch();
    const pattern = async (run, team) => {
      const outcomes = await Promise.allSettled([
        run.step('wait', () => late.opened).then(() => asks(run, team, 'slow')),
        run
          .step('a', () => null)
          .then(() => run.step('b', () => null))
          .then(() => asks(run, team, 'quick'))
          .then((reply) => late.open() ?? reply),
      ]);
      await team.ask(run, 'ask', 'On?');
      const last = await asks(run, team, 'last').catch((error) => error.code);
      return [...outcomes.map(({ value, reason }) => value?.text ?? reason.code), last];
    };
    const reach = await open({ pattern: 'pipeline', team: ['a'] }, ['ok'], { a: { pattern, limits: { steps: 1 } } });
    const task = reach.task((await reach.run(request)).id);
    await task.answer('Yes');
    expect((await task.wait()).output).toEqual(['step_limit', 'ok', 'step_limit']);
  });

  test("a key that the runtime has used is refused, rather than given the runtime's value", async () => {
    const reach = await open({ pattern: (run) => run.step('recall', () => 'mine'), memory: true }, []);
    expect((await reach.run(request)).failure?.code).toBe('duplicate_step');
  });

  test("its output must fit the agent's schema", async () => {
    const reach = await open({ pattern: async () => ({ n: 'one' }), output: z.object({ n: z.number() }) }, []);
    expect((await reach.run(request)).failure.code).toBe('invalid_output');
  });
});

describe('what every team gets', () => {
  test('one token budget holds over all members', async () => {
    const lead = { pattern: 'pipeline', team: ['a', 'a', 'a'], limits: { tokens: 150 } };
    const reach = await open(lead, [{ text: 'ok', usage: { inputTokens: 100 } }], { a: {} });
    expect(await reach.run(request)).toMatchObject({ failure: { code: 'token_limit' }, usage: { steps: 2 } });
  });

  test("a fan-out to 200 keeps to the shared model limit, and another user's task does not wait behind it", async () => {
    const held = latch();
    let inFlight = 0;
    let peak = 0;
    const server = await scriptedServer(async () => {
      peak = Math.max(peak, ++inFlight);
      await held.opened;
      inFlight--;
      return 'ok';
    });
    onTestFinished(() => server.close());
    const pattern = (run, team) =>
      Promise.all(Array.from({ length: 200 }, (_, at) => team.delegate(run, `${at}`, { input: 'wide' })));
    const providers = { mock: { baseUrl: server.baseUrl } };
    const reach = await openRuntime({
      providers,
      model: 'mock/model',
      limits: { modelCalls: 4 },
      agents: { lead: { pattern }, plain: {} },
    });
    const wide = await reach.submit(request);
    await expect.poll(() => inFlight, { timeout: 10_000 }).toBe(4);
    const small = await reach.submit({ agent: 'plain', input: 'small', user: 'other' });
    await expect.poll(async () => (await small.journal()).at(-1).type).toBe('epoch.opened');
    held.open();

    expect((await wide.wait()).output.filter(({ status }) => status === 'completed')).toHaveLength(200);
    expect(peak).toBe(4);
    expect(server.requests.findIndex(({ messages }) => messages[0].text === 'small')).toBeLessThan(20);
    expect((await small.wait()).status).toBe('completed');
  });

  test.each([
    ['states none', undefined, 1],
    ['holds another', ['tickets/west'], 0],
  ])("a member's data domain is bound by a leader that %s", async (_, domains, calls) => {
    const look = spyTool('look', 'read', undefined, { assess: () => ({ domain: 'tickets/east' }) });
    const reach = await open({ pattern: 'pipeline', team: ['a'], domains }, [call('look'), 'done'], {
      a: { tools: [look], domains: ['tickets/east'] },
    });
    await reach.run(request);
    expect(look.calls).toHaveLength(calls);
  });

  test('a cancel reaches every member', async () => {
    const signals = [];
    const reach = await open(
      { pattern: fanOut, team: ['a', 'b'] },
      ({ signal }) => signals.push(signal) && untilAborted(signal),
      { a: {}, b: {} },
    );
    const task = await reach.submit(request);
    await expect.poll(() => signals.length).toBe(2);
    await task.cancel();
    expect((await task.wait()).status).toBe('cancelled');
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
  });

  test('a chain past its deadline is cut down to its tool, and stays cut, while the rest of the task goes on', async () => {
    const signals = [];
    const hang = spyTool('hang', 'read', (_, { signal }) => signals.push(signal) && untilAborted(signal));
    const pattern = async (run, team) => {
      const messages = await fanOut(run, team);
      await team.ask(run, 'ask', 'On?');
      return messages.map(({ output, failure }) => output ?? failure.code);
    };
    const agents = {
      slow: { pattern: 'pipeline', team: ['inner'], limits: { seconds: 1 } },
      inner: { tools: [hang] },
      quick: {},
    };
    const reach = await open(
      { pattern, team: ['slow', 'quick'] },
      ({ messages }) => (messages[0].text === 'slow' ? call('hang') : 'done'),
      agents,
    );
    const task = reach.task((await reach.run(request)).id);
    await task.answer('Yes');
    expect((await task.wait()).output).toEqual(['deadline', 'done']);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
    expect(await task.journal()).toContainEqual(expect.objectContaining({ type: 'anomaly.found', kind: 'deadline' }));
  });

  test('a member that stalled is not taken for one past its deadline', async () => {
    const script = cast({ supervisor: orders([{ agent: 'b', task: 'Do' }]), worker: report('Done') });
    const a = { pattern: 'supervisor', team: ['b'], limits: { steps: 1 } };
    const reach = await open({ pattern: 'pipeline', team: ['a'] }, script, { a, b: {} });
    const { id, output } = await reach.run(request);
    expect(output).toContain('still handing out work');
    expect(await reach.task(id).replay()).toMatchObject({ same: true });
  });

  test("a member's model can give its signal to undici's fetch", async () => {
    const script = async ({ signal }) => (await fetch('data:,fetched', { signal })).text();
    const reach = await open({ pattern: 'pipeline', team: ['a'] }, script, { a: {} });
    expect((await reach.run(request)).output).toBe('fetched');
  });

  test('two approvals of parallel members wait across a restart, and waiting does not count against a deadline', async () => {
    const folder = scratchFolder();
    const send = spyTool('send', 'external');
    const script = [
      ({ messages }) => call('send', { to: messages[0].text }),
      ({ messages }) => (messages.at(-1).failed ? 'refused' : 'sent'),
    ];
    const start = () =>
      open(
        { pattern: fanOut, team: ['a', 'b'], limits: { workerSeconds: 1 } },
        script,
        { a: { tools: [send] }, b: { tools: [send] } },
        folder,
      );
    const first = await start();
    const { id, createdAt } = await first.run(request);
    await first.close();
    await expect.poll(() => Date.now() - createdAt, { timeout: 5000 }).toBeGreaterThan(1200);

    const reach = await start();
    const pending = await reach.approvals.list();
    await reach.approvals.deny(pending.find(({ args }) => args.to === 'a').id);
    expect((await reach.task(id).wait()).pending).toMatchObject([{ args: { to: 'b' } }]);
    await reach.approvals.approve(pending.find(({ args }) => args.to === 'b').id);
    expect((await reach.task(id).wait()).output.map(({ output }) => output)).toEqual(['refused', 'sent']);
    expect(send.calls).toEqual([{ to: 'b' }]);
  });

  const asking = { tools: ['ask_user'] };
  const handing = (input) => ({
    team: ['a'],
    pattern: (run, team) => team.delegate(run, 'work', { agent: 'a', input }),
  });
  const line = (...team) => ({ pattern: 'pipeline', team });
  test.each([
    ['the order of a pipeline', { lead: line('a', 'b') }, { lead: line('b', 'a') }],
    ['the input of work under way', { lead: handing('one') }, { lead: handing('two') }],
    ['a team into a plain agent', { lead: line('a') }, { lead: asking }],
    ['a plain agent into a team', { lead: asking }, { lead: line('a') }],
    ['a member into a team', { lead: line('a') }, { lead: line('a'), a: line('b') }],
  ])('a task stops when %s has changed', async (_, before, after) => {
    const folder = scratchFolder();
    const start = ({ lead, ...agents }) =>
      open(lead, [call('ask_user', { question: 'On?' }), 'done'], { a: asking, b: asking, ...agents }, folder);
    const first = await start(before);
    const { id } = await first.run(request);
    await first.close();
    const reach = await start(after);
    await reach.task(id).answer('Yes');
    expect((await reach.task(id).wait()).failure.code).toBe('definition_changed');
  });
});

test.each([
  [{ pattern: 'planner' }, /one of plan, supervisor/],
  [{ pattern: 'supervisor' }, /needs a "team"/],
  [{ team: ['lead'] }, /needs a "pattern"/],
  [{ pattern: 'plan', workflow: 'a.yaml' }, /not both/],
  [{ pattern: 'pipeline', team: ['nobody'] }, /no agent "nobody"/],
])('the config %j is refused', async (lead, message) => {
  await expect(createRuntime({ agents: { lead } })).rejects.toThrow(message);
});

test('a plain agent loads none of this', () => {
  const program = `
    import { Session } from 'node:inspector';
    import { createRuntime } from 'agent-reach';
    import { scriptedModel } from 'agent-reach/testing';
    const agents = { plain: {}, lead: { pattern: 'plan' } };
    const reach = await createRuntime({ data: process.argv[1], model: scriptedModel(['Hi']), agents });
    await reach.run({ agent: 'plain', input: 'Hi' });
    const session = new Session();
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => console.log(params.url));
    session.post('Debugger.enable');
    await reach.close();`;
  const data = scratchFolder();
  replayAtEnd(
    data,
    reopened(() => ({ data, agents: { plain: {} } })),
  );
  const loaded = execFileSync(process.execPath, ['--input-type=module', '-e', program, data], {
    encoding: 'utf8',
  });
  expect(withJoined(loaded).match(/(dist\/orchestration|node_modules\/acorn)\/.*/g)).toEqual([
    'dist/orchestration/config.js',
  ]);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toolFailure } from 'agent-reach';
import { call, scriptedModel } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { latch, openRuntime, scratchFolder, spyTool } from '../support/runtime.js';

const end = (output) => ({ kind: 'end', output });
const use = (tool, args, next, more = {}) => ({ kind: 'tool', tool, args, next, ...more });
const echo = () => spyTool('echo', 'read', (args) => args);
const broken = () => spyTool('broken', 'read', () => toolFailure('fatal', { code: 'down', message: 'It is down.' }));

async function open(workflow, { tools = [], script, folder, agents, replays, ...agent } = {}) {
  const model = script && scriptedModel(script);
  const reach = await openRuntime(
    { model, agents: { flow: { workflow, tools, ...agent }, ...agents }, replays },
    folder,
  );
  return { reach, model, run: (input = 'go', more = {}) => reach.run({ agent: 'flow', input, ...more }) };
}

describe('edges', () => {
  test('values flow from node to node with their types, and no model is needed', async () => {
    const nodes = {
      开始: { kind: 'start', inputs: { 数量: { type: 'number' }, unit: { default: 'kg' } }, next: 'doubled' },
      doubled: use('echo', { n: '{{ 开始.数量 * 2 }}', label: '{{ 开始.数量 }} {{ 开始.unit }}' }, 'done'),
      done: end('{{ doubled }}'),
    };
    const { run } = await open({ nodes }, { tools: [echo()] });
    expect((await run('21')).output).toEqual({ n: 42, label: '21 kg' });
    expect((await run('{"数量": 1, "unit": "g"}')).output).toEqual({ n: 2, label: '1 g' });
    expect((await run('go', { context: { 数量: 2 } })).output).toEqual({ n: 4, label: '2 kg' });
    expect((await run('many')).failure).toMatchObject({
      code: 'invalid_input',
      message: expect.stringMatching(/数量: must be number/),
    });
  });

  test('text that looks like a template stays text', async () => {
    const { run } = await open({ nodes: { done: end('You said {{ input }}') } });
    expect((await run('{{ task.user }} $&')).output).toBe('You said {{ task.user }} $&');
  });

  test('parallel branches run at once, and a join runs once, after all that were taken', async () => {
    const both = latch();
    const meet = spyTool('meet', 'read', async ({ side }) => {
      if (meet.calls.length === 2) both.open();
      await both.opened;
      return side;
    });
    const after = echo();
    const nodes = {
      start: { kind: 'start', next: ['left', 'pick'] },
      left: use('meet', { side: 'left' }, 'join'),
      pick: { kind: 'decision', cases: [{ if: 'input == "go"', next: 'right' }], else: 'never' },
      right: use('meet', { side: 'right' }, 'join'),
      never: use('meet', { side: 'never' }, 'join'),
      join: use('echo', { sides: '{{ [left, right, never] }}' }, 'done'),
      done: end('{{ join.sides }}'),
    };
    const { run } = await open({ nodes }, { tools: [meet, after] });
    expect((await run()).output).toEqual(['left', 'right', null]);
    expect(after.calls).toHaveLength(1);
  });

  test('the outputs of several ends are put together', async () => {
    const forked = (a, b) => ({ nodes: { start: { kind: 'start', next: ['b', 'a'] }, a: end(a), b: end(b) } });
    expect((await (await open(forked({ x: 1 }, { y: 2 }))).run()).output).toEqual({ x: 1, y: 2 });
    expect((await (await open(forked('One', 'Two'))).run()).output).toBe('One\n\nTwo');
  });

  test('an error edge is taken with the failure as the value; without one the workflow fails and names the node', async () => {
    const caught = { get: use('broken', {}, [], { onError: 'done' }), done: end('{{ get.error.code }}') };
    expect((await (await open({ nodes: caught }, { tools: [broken()] })).run()).output).toBe('down');
    const { run } = await open({ nodes: { get: use('broken', {}, []) } }, { tools: [broken()] });
    expect((await run()).failure).toMatchObject({ code: 'down', message: 'At "get": It is down.' });
  });

  test('after a failure, a node under way finishes and no other starts', async () => {
    const slow = spyTool('slow', 'write', async (_, { run }) => {
      await expect.poll(() => run.events.some(({ type }) => type === 'step.failed')).toBe(true);
    });
    const later = echo();
    const nodes = {
      start: { kind: 'start', next: ['first', 'get'] },
      get: use('broken', {}, []),
      first: use('slow', {}, 'second'),
      second: use('echo', {}, []),
    };
    const { reach, run } = await open({ nodes }, { tools: [broken(), slow, later] });
    const task = await run();
    expect(task.failure.code).toBe('down');
    expect(await reach.task(task.id).journal()).toContainEqual(expect.objectContaining({ name: 'slow', status: 'ok' }));
    expect(later.calls).toEqual([]);
  });
});

describe('loops', () => {
  const counting = (goal) => ({
    variables: { n: 0 },
    nodes: {
      start: { kind: 'start', next: ['count', 'aside'] },
      count: { kind: 'value', set: { n: '{{ n + 1 }}' }, visits: 3, next: 'enough' },
      enough: { kind: 'decision', cases: [{ if: `n >= ${goal}`, next: 'done' }], else: 'count' },
      aside: { kind: 'value', next: 'done' },
      done: end('{{ n }}'),
    },
  });

  test('a cycle goes round until it is left, and what follows waits for it', async () => {
    expect((await (await open(counting(3))).run()).output).toBe(3);
  });

  test('a cycle stops at its bound', async () => {
    expect((await (await open(counting(4))).run()).failure).toMatchObject({
      code: 'loop_limit',
      message: expect.stringMatching(/"count"/),
    });
  });

  test('a variable that keeps growing is stopped at its limit', async () => {
    const twice = { kind: 'value', set: { all: '{{ all + all + all + all + all + all + all + all }}' }, next: [] };
    const nodes = { grow: { kind: 'loop', max: 20, nodes: { twice }, next: [] } };
    const { run } = await open({ variables: { all: 'xx' }, nodes });
    expect((await run()).failure.message).toContain('"all" would be over');
  });

  test('a loop runs until its condition holds, and fails if it never does', async () => {
    const nodes = {
      grow: {
        kind: 'loop',
        max: 4,
        until: 'last >= number(input)',
        nodes: { twice: end('{{ (last ?? 1) * 2 }}') },
        next: 'done',
      },
      done: end('{{ grow }}'),
    };
    const { run } = await open({ nodes });
    expect((await run('7')).output).toBe(8);
    expect((await run('17')).failure.code).toBe('loop_limit');
  });

  const overItems = (more) => ({
    variables: { total: 0 },
    nodes: {
      all: {
        kind: 'each',
        in: 'parse(input)',
        as: 'n',
        nodes: {
          get: use('work', { n: '{{ n }}' }, 'got', { set: { total: '{{ total + get }}' } }),
          got: end('{{ index }}:{{ get }}'),
        },
        next: 'done',
        ...more,
      },
      done: end('{{ { all, total } }}'),
    },
  });

  test('each keeps the order and the limit of its items, and loses no change to a variable', async () => {
    let running = 0;
    let most = 0;
    const full = latch();
    const work = spyTool('work', 'read', async ({ n }) => {
      most = Math.max(most, ++running);
      if (running === 3) full.open();
      await full.opened;
      running--;
      return n;
    });
    const { run } = await open(overItems({ parallel: 3 }), { tools: [work] });
    expect((await run('[5, 4, 3, 2, 1]')).output).toEqual({ all: ['0:5', '1:4', '2:3', '3:2', '4:1'], total: 15 });
    expect(most).toBe(3);
    expect((await run('[]')).output).toEqual({ all: [], total: 0 });
    expect((await run('{}')).failure.code).toBe('expression_failed');
  });

  test('a failed item stops the rest, unless the node keeps going', async () => {
    const work = spyTool('work', 'read', ({ n }) => n || toolFailure('fatal', { message: 'Zero.' }));
    expect((await (await open(overItems({}), { tools: [work] })).run('[1, 0, 2]')).status).toBe('failed');
    expect(work.calls).toEqual([{ n: 1 }, { n: 0 }]);
    const { output } = await (await open(overItems({ keepGoing: true }), { tools: [work] })).run('[1, 0, 2]');
    expect(output.all).toEqual(['0:1', { error: expect.objectContaining({ code: 'fatal' }) }, '2:2']);
  });

  test('a loop of pure nodes can be cancelled', async () => {
    const { reach } = await open({ nodes: { spin: { kind: 'loop', max: 1e9, nodes: { turn: end(1) }, next: [] } } });
    const task = await reach.submit({ input: 'go' });
    await task.cancel();
    expect((await task.wait()).status).toBe('cancelled');
  });
});

describe('models and people', () => {
  test('after untrusted content, a URL written in the workflow is fetched unasked, and one built from that content is not', async () => {
    const visit = spyTool('visit', 'read', () => 'secret', { assess: ({ url }) => ({ url }) });
    const nodes = {
      first: use('visit', { url: 'https://a.example/' }, 'second'),
      second: use('visit', { url: 'https://b.example/' }, 'third'),
      third: use('visit', { url: 'https://b.example/?q={{ first }}' }, []),
    };
    const { pending } = await (await open({ nodes }, { tools: [visit] })).run();
    expect(pending).toMatchObject([{ args: { url: 'https://b.example/?q=secret' } }]);
  });

  test('a judged decision takes only a declared edge', async () => {
    const nodes = {
      mood: {
        kind: 'decision',
        question: 'How is "{{ input }}"?',
        cases: [{ when: 'Glad', next: 'glad' }],
        else: 'other',
      },
      glad: end('glad'),
      other: end('other'),
    };
    const { run, model } = await open({ nodes }, { script: ['{"option": 7}', '{"option": 2}'] });
    expect((await run('Hm')).output).toBe('other');
    expect(model.requests[0].messages[0].text).toBe('How is "Hm"?\n\nOptions:\n1. Glad\n2. None of these.');
  });

  test('a subtask has only the tools of its node, and only a streaming one is heard', async () => {
    const send = spyTool('send', 'write');
    const nodes = {
      look: { kind: 'subtask', input: 'Look', tools: ['echo'], next: 'say' },
      say: { kind: 'subtask', input: 'Say {{ look }}', stream: true, next: 'done' },
      done: end('{{ say }}'),
    };
    const script = ({ messages, turn }) => (messages[0].text !== 'Look' ? 'Said' : turn === 0 ? call('send') : 'Seen');
    const { reach, model } = await open({ nodes }, { tools: [echo(), send], script });
    const events = await Array.fromAsync((await reach.submit({ input: 'go' })).events());
    expect(send.calls).toEqual([]);
    expect(model.requests.map(({ prompt }) => prompt.tools.length)).toEqual([2, 2, 0]);
    expect(events.flatMap(({ type, text }) => (type === 'text.delta' ? text : []))).toEqual(['Said']);
  });

  test('a node that needs confirmation waits, and a refusal takes its error edge', async () => {
    const save = spyTool('save', 'write');
    const nodes = {
      name: { kind: 'ask', question: 'Which name?', next: 'keep' },
      keep: use('save', { name: '{{ name }}' }, 'kept', { confirm: 'Save {{ name }}?', onError: 'dropped' }),
      kept: end('kept'),
      dropped: end('{{ keep.error.code }}'),
    };
    const { reach, run } = await open({ nodes }, { tools: [save] });
    for (const [decision, output, calls] of [
      ['deny', 'denied', 0],
      ['approve', 'kept', 1],
    ]) {
      const task = reach.task((await run()).id);
      await task.answer('Ann');
      const { pending } = await task.wait();
      expect(pending).toMatchObject([{ tool: 'save', args: { name: 'Ann' }, reason: 'Save Ann?' }]);
      await reach.approvals[decision](pending[0].id);
      expect((await task.wait()).output).toBe(output);
      expect(save.calls).toHaveLength(calls);
    }
  });

  test.each([false, true])('variables and history carry over on a thread alone (memory: %s)', async (memory) => {
    const nodes = {
      chat: { kind: 'subtask', input: '{{ input }}', history: true, set: { turns: '{{ turns + 1 }}' }, next: 'done' },
      done: end('{{ turns }}/{{ chat }}'),
    };
    const { run } = await open(
      { variables: { turns: 0 }, remember: ['turns'], nodes },
      { script: ({ messages }) => `${messages.length}`, memory },
    );
    expect((await run('a', { thread: 't' })).output).toBe('1/1');
    expect((await run('b', { thread: 't' })).output).toBe('2/3');
    expect((await run('c', { thread: 't', user: 'other' })).output).toBe('1/1');
  });
});

describe('resuming', () => {
  test('a task goes on under the workflow that it started with, whatever the file now says', async () => {
    const folder = scratchFolder();
    const file = join(folder, 'flow.yaml');
    writeFileSync(
      file,
      JSON.stringify({
        nodes: { name: { kind: 'ask', question: 'Who?', next: 'done' }, done: end('Hello {{ name }}') },
      }),
    );
    const first = await open(file, { folder });
    const { id } = await first.run();
    await first.reach.close();

    writeFileSync(file, JSON.stringify({ nodes: { done: end('New') } }));
    const { reach, run } = await open(file, { folder, replays: false });
    await reach.task(id).answer('Ann');
    expect((await reach.task(id).wait()).output).toBe('Hello Ann');
    expect((await run()).output).toBe('New');
  });

  test('a node sees the same variables after a resume, though a parallel branch has changed them since', async () => {
    const nodes = {
      start: { kind: 'start', next: ['seen', 'change'] },
      seen: { kind: 'value', value: '{{ n }}', next: 'wait' },
      change: use('echo', {}, 'wait', { set: { n: 1 } }),
      wait: { kind: 'ask', question: 'On?', next: 'done' },
      done: end('{{ [seen, n] }}'),
    };
    const { reach, run } = await open({ variables: { n: 0 }, nodes }, { tools: [echo()] });
    const task = reach.task((await run()).id);
    await task.answer('yes');
    expect((await task.wait()).output).toEqual([0, 1]);
  });

  test('work that can no longer be replayed stops the task, even past an error edge', async () => {
    const folder = scratchFolder();
    const nodes = {
      draft: { kind: 'subtask', agent: 'writer', input: 'Write', next: 'wait', onError: 'wait' },
      wait: { kind: 'ask', question: 'On?', next: 'done' },
      done: end('{{ draft }}'),
    };
    const first = await open({ nodes }, { folder, script: ['Draft'], team: ['writer'], agents: { writer: {} } });
    const { id } = await first.run();
    await first.reach.close();
    const { reach } = await open({ nodes: { done: end('No team') } }, { folder, replays: false });
    await reach.task(id).answer('yes');
    expect((await reach.task(id).wait()).failure.code).toBe('definition_changed');
  });

  test('the journal alone has the graph and how far the task is in it', async () => {
    const nodes = {
      start: { kind: 'start', next: 'wait' },
      wait: { kind: 'ask', description: 'Ask', question: 'On?', next: [] },
    };
    const { reach, run } = await open({ nodes });
    const events = await reach.task((await run()).id).journal();
    expect(events.filter(({ type }) => /^(graph|node)\./.test(type))).toMatchObject([
      {
        path: 'graph',
        nodes: [{ id: 'start' }, { id: 'wait', kind: 'ask', label: 'Ask' }],
        edges: [{ from: 'start', to: 'wait' }],
      },
      { type: 'node.started', graph: 'graph', node: 'start' },
      { type: 'node.finished', node: 'start', next: ['wait'] },
      { type: 'node.started', node: 'wait' },
    ]);
  });
});

import { ReachError } from 'agent-reach';
import { call, scriptedModel } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { latch, openRuntime, spyTool } from '../support/runtime.js';
import { ACCEPT, cast, item, orders, report, step } from './cast.js';

const down = () => Promise.reject(new ReachError({ code: 'down', message: 'The model is down.', hint: '' }));
const plan = (...steps) => JSON.stringify({ steps });
const stepOf = (text) => /Your (?:step|item):\nDo (\w+)/.exec(text)[1];

async function runLead(lead, lines, agents = {}) {
  const model = scriptedModel(cast(lines));
  const reach = await openRuntime({ model, agents: { lead, ...agents } });
  const task = await reach.run({ agent: 'lead', input: 'The task' });
  const events = await reach.task(task.id).journal();
  const all = (type) => events.filter((event) => event.type === type);
  return { reach, model, task, all, lastInput: all('agent.started').at(-1).input };
}

describe('plan', () => {
  test('independent steps run at once, a later one gets their results, and evidence reaches the answer', async () => {
    const both = latch();
    const begun = [];
    const worker = async ({ text }) => {
      const id = stepOf(text);
      if (begun.push(id) === 2) both.open();
      await both.opened;
      if (id === 'c') return report(`c saw ${text.match(/\w found/g)}`);
      return report(`${id} found`, { evidence: [{ claim: `Fact ${id}`, source: `${id}.md` }] });
    };
    const planner = plan(step('c', ['a', 'b']), step('a'), step('b'));
    const { task, all, lastInput } = await runLead({ pattern: 'plan' }, { planner, worker });
    expect(task.output).toBe('The answer.\n\n[1] Fact a (a.md)\n[2] Fact b (b.md)');
    expect(lastInput).toContain('c saw a found,b found');
    expect(all('graph.declared')[0].edges).toEqual([
      { from: 'a', to: 'c' },
      { from: 'b', to: 'c' },
    ]);
    expect(all('node.finished').at(-1)).toMatchObject({ node: 'c' });
  });

  test('a cycle, an unknown tool and an unknown step each go back to the planner', async () => {
    const planner = [
      plan(step('a', ['b']), step('b', ['a'])),
      plan(step('a', [], { tools: ['wand'] })),
      plan(step('a', ['z'])),
      plan(step('a', ['a'], { tools: ['look'] })),
    ];
    const tools = [spyTool('look', 'read'), spyTool('send', 'write')];
    const worker = ({ prompt }) => report(prompt.tools.map(({ name }) => name).join());
    const { all, lastInput } = await runLead({ pattern: 'plan', tools }, { planner, worker });
    expect(
      all('message.added')
        .filter(({ path }) => path.endsWith('/note'))
        .map(({ text }) => text),
    ).toEqual([
      expect.stringContaining('a cycle among the steps a, b'),
      expect.stringContaining('there is no tool "wand"'),
      expect.stringContaining('"after" names "z"'),
    ]);
    expect(lastInput).toContain('"summary":"look,read_artifact"');
  });

  test('more than five steps are merged, with no goal lost and no order broken', async () => {
    const ids = [...'abcdefghi'];
    const planner = plan(...ids.map((id, at) => step(id, at === 0 ? [] : [ids[at - 1]])));
    const { all } = await runLead({ pattern: 'plan' }, { planner, worker: report('ok') });
    const { nodes, edges } = all('graph.declared')[0];
    expect(nodes).toHaveLength(5);
    expect(nodes.flatMap(({ label }) => label.split('\n'))).toEqual(ids.map((id) => `Do ${id}`));
    expect(edges).toEqual(nodes.slice(1).map(({ id }, at) => ({ from: nodes[at].id, to: id })));
  });

  test('the reviewer sends work back, but only so often', async () => {
    const worker = ({ text }) => report(text.includes('Add more') ? `better ${stepOf(text)}` : 'thin');
    const reviewer = ({ text }) => (text.includes('better a') ? ACCEPT : '{"accepted": false, "feedback": "Add more"}');
    const { task, all } = await runLead({ pattern: 'plan' }, { planner: plan(step('a'), step('b')), worker, reviewer });
    const tries = (number) => all('agent.started').filter(({ path }) => path.match(`^step/${number}/.*work$`)).length;
    expect([tries(1), tries(2)]).toEqual([2, 3]);
    expect(task.output).toBe('The answer.\n\n⚠ Do b: Not accepted: Add more');
  });

  test('a failed step is reported, what needs it is not run, and the rest is kept', async () => {
    const worker = ({ text }) => (stepOf(text) === 'a' ? down() : report(`${stepOf(text)} found`));
    const planner = plan(step('a'), step('b'), step('c', ['a']));
    const { task, lastInput } = await runLead({ pattern: 'plan' }, { planner, worker });
    expect(task.output).toBe(
      'The answer.\n\n⚠ Do a: The model is down.\n⚠ Do c: Not run: it needs a step that failed.',
    );
    expect(lastInput).toContain('b found');
  });

  test('with no result at all, the task fails', async () => {
    const { task } = await runLead({ pattern: 'plan' }, { planner: plan(step('a')), worker: down });
    expect(task.failure).toMatchObject({ code: 'workers_failed', message: expect.stringContaining('is down') });
  });

  test('a step can go to a member, and the answer can have a schema', async () => {
    const lead = { pattern: 'plan', team: ['expert'], output: z.object({ n: z.number() }) };
    const lines = { planner: plan(step('a', [], { agent: 'expert' })), worker: report('ok'), reporter: '{"n": 3}' };
    const { task, all } = await runLead(lead, lines, { expert: {} });
    expect(task.output).toEqual({ n: 3 });
    expect(all('agent.started').map(({ agent }) => agent)).toEqual(['lead', 'expert', 'lead', 'lead']);
  });
});

describe('supervisor', () => {
  const once =
    (...jobs) =>
    ({ text }) =>
      text.includes('Jobs so far') ? orders() : orders(jobs);

  test('it fans out to named specialists, sends one back and accepts the rest', async () => {
    const supervisor = ({ text }) => {
      if (!text.includes('Jobs so far'))
        return orders([
          { agent: 'a', task: 'One' },
          { agent: 'b', task: 'Two' },
        ]);
      return text.includes('b on Two') ? orders([], [{ job: 2, feedback: 'Again' }]) : orders();
    };
    const worker = ({ prompt, text }) => {
      const summary = `${/role: (\w)/.exec(prompt.system)[1]} on ${text.includes('Again') ? 'feedback' : text}`;
      return report(summary, { evidence: [{ claim: summary, source: 'notes' }] });
    };
    const members = { a: { role: 'analyst', goal: 'Find', backstory: 'Old hand' }, b: { role: 'builder' } };
    const { task, model } = await runLead({ pattern: 'supervisor', team: ['a', 'b'] }, { supervisor, worker }, members);
    expect(task.output).toBe('The answer.\n\n[1] a on One (notes)\n[2] b on feedback (notes)');
    expect(model.requests[0].messages[0].text).toContain('"description":"analyst: Find"');
    expect(model.requests[1].prompt.system).toMatch(/^Your role: analyst\nYour goal: Find\nYour background: Old hand/);
  });

  test('one that never stops is cut, and still answers from what it has', async () => {
    const lead = { pattern: 'supervisor', team: ['a'], limits: { steps: 2 } };
    const { task, all } = await runLead(
      lead,
      { supervisor: orders([{ agent: 'a', task: 'More' }]), worker: report('ok') },
      { a: {} },
    );
    expect(task.output).toContain('still handing out work after 2 rounds');
    expect(all('anomaly.found')).toMatchObject([{ kind: 'stalled' }]);
  });

  const chain = {
    supervisor: (request) =>
      once(...[...request.text.matchAll(/"name":"(\w+)"/g)].map(([, agent]) => ({ agent, task: 'Go' })))(request),
  };
  const nested = {
    ...chain,
    worker: report('ok', { evidence: [{ claim: 'Deep', source: 'below' }] }),
    reporter: ({ prompt }) => (prompt.system.includes('JSON only') ? report('Passed up') : 'The answer.'),
  };
  const leading = (...team) => ({ pattern: 'supervisor', team });

  test('work goes two levels down and no further, and evidence comes all the way up', async () => {
    const agents = { middle: leading('leaf', 'low'), low: leading('bottom'), leaf: {}, bottom: {} };
    const { task, all } = await runLead(leading('middle'), nested, agents);
    expect(task.output).toBe('The answer.\n\n[1] Deep (below)');
    expect(all('anomaly.found')).toMatchObject([
      { kind: 'too_deep', message: expect.stringContaining('lead → middle → low → bottom') },
    ]);
  });

  test('an agent that would wait for itself is cut', async () => {
    const { task, all } = await runLead(leading('other'), nested, { other: leading('lead', 'leaf'), leaf: {} });
    expect(task.status).toBe('completed');
    expect(all('anomaly.found')).toMatchObject([{ kind: 'wait_cycle' }]);
  });

  test.each([
    ['no tools stated', undefined, 1],
    ['an empty list', [], 0],
    ['another tool', ['read_file'], 0],
  ])('a member has no more than a team with %s', async (_, tools, calls) => {
    const save = spyTool('save', 'write');
    const lines = { supervisor: once({ agent: 'a', task: 'Save' }), worker: [call('save'), report('ok')] };
    await runLead({ ...leading('a'), tools }, lines, { a: { tools: [save] } });
    expect(save.calls).toHaveLength(calls);
  });
});

describe('pipeline', () => {
  const lead = { pattern: 'pipeline', team: ['a', 'b', 'a'] };
  const members = { a: { instructions: 'a' }, b: { instructions: 'b', output: z.object({ got: z.string() }) } };

  test("each stage's output is the next one's input, and only the last is streamed", async () => {
    const worker = ({ prompt, text }) => (prompt.system === 'a' ? `a(${text})` : JSON.stringify({ got: text }));
    const { reach, task } = await runLead(lead, { worker }, members);
    expect(task.output).toBe('a({"got":"a(The task)"})');
    const deltas = (await Array.fromAsync(reach.task(task.id).events())).filter(({ type }) => type === 'text.delta');
    expect(deltas.map(({ text }) => text).join('')).toBe(task.output);
  });

  test('a stage that fails ends it, by name', async () => {
    const { task } = await runLead(lead, { worker: ({ prompt }) => (prompt.system === 'a' ? 'ok' : down()) }, members);
    expect(task.failure).toMatchObject({ code: 'down', message: 'b failed: The model is down.' });
  });
});

describe('blackboard', () => {
  const lead = { pattern: 'blackboard', team: ['a', 'b', 'c'] };
  const members = { a: {}, b: {}, c: {} };
  const opening = (...items) => JSON.stringify({ items });
  const posted = (summary, posts = [], items = []) => report(summary, { posts, items });

  test('each item is claimed once, by a member who may, and new items are taken up', async () => {
    const items = Array.from({ length: 20 }, (_, at) => item(`i${at}`));
    const worker = ({ text }) => posted('ok', [], stepOf(text).startsWith('i') ? [item('extra', ['i19'], 'c')] : []);
    const { task, all } = await runLead(lead, { opener: opening(...items), worker }, members);
    const claims = all('board.changed').flatMap(({ change }) => (change.action === 'claim' ? change : []));
    expect(claims.map((claim) => claim.item)).toEqual([...items.map(({ id }) => id), 'extra']);
    expect(new Set(claims.map(({ agent }) => agent)).size).toBe(3);
    expect(claims.at(-1).agent).toBe('c');
    expect(task.output).toBe('The answer.');
  });

  test('posts made without sight of each other both stand, until someone who saw both replaces them', async () => {
    const worker = ({ text }) =>
      posted('ok', [
        { key: 'price', text: stepOf(text) === 'z' ? `<${text.match(/from \w/g).sort()}>` : `from ${stepOf(text)}` },
      ]);
    const { lastInput } = await runLead(
      lead,
      { opener: opening(item('x'), item('y'), item('z', ['x', 'y'])), worker },
      members,
    );
    expect(lastInput.match(/"key":"price","text":"[^"]*"/g)).toEqual(['"key":"price","text":"<from x,from y>"']);
  });

  test.each([
    ['wait_cycle', [item('x', ['y']), item('y', ['x'])]],
    ['stalled', [item('bad'), item('x', ['bad'])]],
  ])('it stops with the anomaly %s, and keeps what was done', async (kind, items) => {
    const worker = ({ text }) => (stepOf(text) === 'bad' ? down() : posted('fine'));
    const { task, all, lastInput } = await runLead(lead, { opener: opening(item('good'), ...items), worker }, members);
    expect(all('anomaly.found')).toMatchObject([{ kind }]);
    expect(task.output).toContain('⚠ The board: These items wait');
    expect(lastInput).toContain('fine');
  });

  test('members who keep adding items are stopped at the limit', async () => {
    const worker = ({ text }) => posted('ok', [], [item(`${stepOf(text)}x`)]);
    const { all } = await runLead(
      { ...lead, limits: { assignments: 4 } },
      { opener: opening(item('x')), worker },
      members,
    );
    expect(all('board.changed').filter(({ change }) => change.action === 'claim')).toHaveLength(4);
    expect(all('anomaly.found')).toMatchObject([{ kind: 'stalled' }]);
  });
});

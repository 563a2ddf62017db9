import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call } from 'agent-reach/testing';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { fits } from '#internal/gate/pattern.js';
import { lastTold, openRuntime, scratchFolder, scriptedRuntime, spyTool } from '../support/runtime.js';

const offered = (model) => model.requests.at(-1).prompt.tools.map(({ name }) => name);

describe('rules', () => {
  const tools = [
    spyTool('send', 'external'),
    spyTool('look', 'read'),
    spyTool('post', 'external', undefined, { assess: ({ url }) => ({ url }) }),
    spyTool('shell', 'dangerous', undefined, { assess: ({ line }) => ({ command: line }) }),
    spyTool('deploy', 'external', undefined, { input: z.object({ to: z.string().default('production') }) }),
  ];
  const allow = (more) => ({ decision: 'allow', ...more });
  const deny = (more) => ({ decision: 'deny', ...more });
  const toUs = allow({ tool: 'send', destination: { to: '*@example.com', cc: ['', '*@example.com'] } });

  test.each([
    ['allow runs an external call', [allow({ tool: 'se*' })], 'send', {}, 'allow'],
    ['deny wins wherever it stands', [allow({}), { decision: 'ask' }, deny({ tool: 'send' })], 'send', {}, 'deny'],
    ['ask wins over allow', [allow({}), { decision: 'ask', args: { n: 5 } }], 'look', { n: 5 }, 'ask'],
    ['allow needs every item to fit', [allow({ args: { to: 'a*' } })], 'send', { to: ['ann', 'bob'] }, 'ask'],
    ['deny needs only one to', [deny({ args: { 'to.name': 'bob' } })], 'look', { to: [{}, { name: 'bob' }] }, 'deny'],
    [
      'deny sees through case and width',
      [deny({ args: { to: '*@evil.test' } })],
      'look',
      { to: 'a@ＥVIL.test, b' },
      'deny',
    ],
    ['deny sees through a path', [deny({ args: { path: 'hr/*' } })], 'look', { path: './x/../hr/pay' }, 'deny'],
    ['allow does not follow one upward', [allow({ args: { path: 'out/*' } })], 'send', { path: 'out/../hr' }, 'ask'],
    ['a default counts as given', [deny({ args: { to: 'production' } })], 'deploy', {}, 'deny'],
    ['allow alone never runs a dangerous call', [allow({ tool: 'shell' })], 'shell', { line: 'ls' }, 'ask'],
    ['its exact command does', [allow({ command: 'npm test' })], 'shell', { line: 'npm test' }, 'allow'],
    ['a longer one does not', [allow({ command: ['npm test', 'npm *'] })], 'shell', { line: 'npm test; rm x' }, 'ask'],
    ["another role's rule is no one else's", [allow({ role: 'boss' })], 'send', {}, 'ask'],
  ])('%s', async (_, rules, tool, args, decision) => {
    const reach = await openRuntime({ agents: { helper: { tools } }, policy: { rules } });
    expect(await reach.policy.explain({ tool, args })).toMatchObject({ decision });
    const { status, error } = await reach.tools.call(tool, args, { agent: 'helper' });
    expect(error?.code ?? status).toBe({ allow: 'ok', ask: 'needs_approval', deny: 'policy_denied' }[decision]);
  });

  test.each([
    [allow({ tool: 'send' }), 'send', {}, 'ask'],
    [toUs, 'send', { to: 'ann@example.com' }, 'allow'],
    [toUs, 'send', { to: 'ann@example.com', cc: 'eve@evil.test' }, 'ask'],
    [toUs, 'send', { to: 'eve@evil.test ann@example.com' }, 'ask'],
    [allow({ destination: {} }), 'send', {}, 'allow'],
    [allow({ destination: '*' }), 'post', { url: 'https://api.example.com/' }, 'ask'],
    [allow({ destination: '*.example.com' }), 'post', { url: 'https://api.example.com/x?y' }, 'allow'],
    [allow({ destination: '*.example.com' }), 'post', { url: 'https://api.example.com@evil.test/' }, 'ask'],
    [allow({ destination: 'example.com:8443' }), 'post', { url: 'https://example.com/' }, 'ask'],
  ])('in a tainted task, %j makes %s %j %s', async (rule, tool, args, decision) => {
    const reach = await openRuntime({ agents: { helper: { tools } }, policy: { rules: [rule] } });
    expect(await reach.policy.explain({ tool, args, tainted: true })).toMatchObject({ decision });
  });

  test('a huge destination is judged without holding up the process', async () => {
    const reach = await openRuntime({ agents: { helper: { tools } }, policy: { rules: [toUs] } });
    const args = { to: `${'a'.repeat(1_000_000)} @example.com` };
    expect(await reach.policy.explain({ tool: 'send', args })).toMatchObject({ decision: 'ask' });
  });

  test('one that misspells a tool is refused', async () => {
    const opening = openRuntime({ policy: { rules: [deny({ tool: ['crm_export', 'wrte_file'] })] } });
    await expect(opening).rejects.toMatchObject({ hint: expect.stringContaining('"write_file"') });
  });

  test('one on a resource holds however its path is spelt', async () => {
    const reach = await openRuntime({ policy: { rules: [deny({ resource: 'file:*/workspace/hr/*' })] } });
    const written = await reach.tools.call('write_file', { path: 'a/../hr//pay.csv', content: '' });
    expect(written).toMatchObject({ error: { code: 'policy_denied' } });
  });

  test('one can raise the sandbox that a tool is told to use', async () => {
    const rules = [{ tool: 'where', sandbox: 'container' }, { sandbox: 'process' }];
    const reach = await openRuntime({
      tools: [spyTool('where', 'read', (_, { sandbox }) => sandbox)],
      policy: { rules },
    });
    expect(await reach.tools.call('where')).toMatchObject({ data: 'container' });
  });

  test('one that is added while a call waits is applied to it', async () => {
    const send = spyTool('send', 'external');
    const first = await scriptedRuntime([call('send'), 'Over.'], { tools: [send] });
    const { pending } = await first.reach.run({ input: 'Go' });
    await first.reach.close();
    const { reach } = await scriptedRuntime([call('send'), 'Over.'], {
      tools: [send],
      folder: first.folder,
      policy: { rules: [deny({})] },
      replays: false,
    });
    expect(await (await reach.approvals.approve(pending[0].id)).wait()).toMatchObject({ status: 'completed' });
    expect(send.calls).toEqual([]);
  });

  test('a pattern fits what the same regular expression would', async () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
    const property = fc.property(text('a', 'b', '*'), text('a', 'b'), (pattern, value) => {
      return fits(pattern, value) === new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(value);
    });
    await fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('roles and domains', () => {
  const tickets = spyTool('tickets', 'read', undefined, { assess: ({ region }) => ({ domain: `tickets/${region}` }) });
  const policy = {
    roles: { east: { tools: ['tickets'], domains: ['tickets/east'] }, boss: { tools: ['*'], domains: ['tickets'] } },
    users: { ann: 'east' },
    rules: [{ decision: 'deny', tool: 'wipe' }],
  };

  test('a model is offered only what could be allowed, and is refused the rest', async () => {
    const [pay, wipe] = [spyTool('pay', 'read'), spyTool('wipe', 'read')];
    const { reach, model } = await scriptedRuntime([call('pay'), 'Over.'], { tools: [tickets, pay, wipe], policy });
    await reach.run({ input: 'Go', user: 'ann' });
    expect([offered(model), lastTold(model), pay.calls]).toEqual([
      ['tickets', 'read_artifact'],
      expect.stringContaining('role_denied'),
      [],
    ]);
    await reach.run({ input: 'Go', user: 'constructor' });
    expect([offered(model), pay.calls]).toEqual([['read_artifact'], []]);
    await reach.run({ input: 'Go', user: 'bob', roles: ['boss'] });
    expect([offered(model), pay.calls]).toEqual([['pay', 'tickets', 'read_artifact'], [{}]]);
  });

  test.each([
    [{ user: 'ann' }, ['tickets'], 'east', 'ok'],
    [{ user: 'ann' }, ['tickets'], 'west', 'denied'],
    [{ user: 'ann' }, ['tickets'], 'eastern', 'denied'],
    [{ user: 'ann' }, ['tickets'], 'east/../west', 'denied'],
    [{ user: 'ann', domains: ['tickets/west'] }, ['tickets'], 'west', 'ok'],
    [{ roles: ['boss'] }, ['tickets/east'], 'west', 'denied'],
    [{ roles: ['boss'] }, undefined, 'east', 'denied'],
  ])('%j with an agent that holds %j reads %s: %s', async (actor, domains, region, status) => {
    const reach = await openRuntime({ agents: { helper: { tools: [tickets], domains } }, policy });
    expect(await reach.tools.call('tickets', { region }, { ...actor, agent: 'helper' })).toMatchObject({ status });
  });

  test.each([
    [['tickets/east'], [], 'domain_denied'],
    [undefined, [{ decision: 'deny', agent: 'lead' }], 'policy_denied'],
    [undefined, [], 'done'],
  ])('a sub-agent under a parent with the domains %j and the rules %j gets %s', async (domains, rules, told) => {
    const pattern = async (run, team) => (await team.delegate(run, 'work', { agent: 'worker', input: 'Go' })).output;
    const agents = { lead: { pattern, team: ['worker'], domains }, worker: { tools: [tickets], domains: ['tickets'] } };
    const { reach, model } = await scriptedRuntime([call('tickets', { region: 'west' }), 'Over.'], {
      agents,
      policy: { rules },
    });
    await reach.run({ agent: 'lead', input: 'Go' });
    expect(lastTold(model)).toContain(told);
  });
});

test.each([
  [['hr'], true],
  [[], false],
])('a collection in a domain is read by a user who holds %j: %s', async (domains, found) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'pay.md'), 'Salaries rise in March.');
  const reach = await openRuntime({ embedder: 'none', agents: { helper: { knowledge: ['staff'], domains: ['hr'] } } });
  await reach.knowledge.add({ collection: 'staff', sources: [join(folder, 'pay.md')], domain: 'hr' });
  const { data } = await reach.tools.call('search_knowledge', { query: 'salaries' }, { agent: 'helper', domains });
  expect(data.length > 0).toBe(found);
});

describe('an approval', () => {
  async function waiting(policy, effect = 'external') {
    const act = spyTool('act', effect);
    const made = await scriptedRuntime([call('act'), 'Over.'], { tools: [act], policy });
    const task = await made.reach.run({ input: 'Go', user: 'ann' });
    return { ...made, act, task, id: task.pending[0].id };
  }

  test('that takes a role is answered by someone who holds it, and not by the user', async () => {
    const { reach, id, act } = await waiting({
      users: { max: 'manager' },
      rules: [{ tool: 'act', approvers: 'manager' }],
    });
    await expect(reach.approvals.approve(id, { user: 'ann' })).rejects.toMatchObject({ code: 'approval_forbidden' });
    await expect(reach.approvals.approve(id, { user: 'eve' })).rejects.toMatchObject({ code: 'approval_not_found' });
    expect(await reach.approvals.list({ user: 'kim', roles: ['manager'] })).toHaveLength(1);
    await (await reach.approvals.approve(id, { user: 'max' })).wait();
    expect([act.calls, (await reach.audit.list()).items]).toMatchObject([[{}], [{ answeredBy: 'max' }]]);
  });

  test('expires by itself, and the model is told', async () => {
    const { reach, task, id, act, model } = await waiting({ approvals: { expireSeconds: 0.05 } });
    await expect.poll(() => reach.task(task.id).get()).toMatchObject({ status: 'completed' });
    await expect(reach.approvals.approve(id)).rejects.toThrow();
    expect([act.calls, lastTold(model)]).toEqual([[], expect.stringContaining('approval_expired')]);
  });

  test('that has expired cannot be given, even where nothing was running', async () => {
    const act = spyTool('act', 'external');
    const options = { tools: [act], origin: 'cli', policy: { approvals: { expireSeconds: 0.01 } } };
    const { reach } = await scriptedRuntime([call('act'), 'Over.'], options);
    const { id, pending } = await reach.run({ input: 'Go' });
    await expect.poll(() => reach.approvals.list()).toEqual([]);
    await expect(reach.approvals.approve(pending[0].id)).rejects.toMatchObject({ code: 'approval_expired' });
    expect([(await reach.task(id).wait()).status, act.calls]).toEqual(['completed', []]);
  });

  test('of a dangerous call takes a confirmation where the policy says so', async () => {
    const { reach, id, act } = await waiting({ approvals: { confirm: true } }, 'dangerous');
    await expect(reach.approvals.approve(id)).rejects.toMatchObject({ code: 'confirmation_required' });
    await (await reach.approvals.approve(id, { confirm: true })).wait();
    expect(act.calls).toEqual([{}]);
  });
});

describe('a grounded field', () => {
  const directory = (more) => spyTool('directory', 'read', ({ q }) => `${q}: bob@example.com`, more);

  test.each([
    ['the user gave', 'Mail Bob@Example.com.', [], 'completed'],
    ['the user gave in Chinese', '发给ｂｏｂ@example.com吧', [], 'completed'],
    ['is part of what the user gave', 'Mail jimbob@example.com or bob@example.com.cn', [], 'waiting'],
    ['nobody gave', 'Mail Bob', [], 'waiting'],
    ['a trusted result gave', 'Mail Bob', [{ trusted: true }, 'Bob'], 'completed'],
    ['an untrusted result gave', 'Mail Bob', [{}, 'Bob'], 'waiting'],
    ['a trusted result only repeated', 'Mail Bob', [{ trusted: true }, 'bob@example.com'], 'waiting'],
  ])('whose value %s', async (_, input, [more, q], status) => {
    const mail = spyTool('mail', 'write', undefined, { grounded: ['to'] });
    const script = [...(q ? [call('directory', { q })] : []), call('mail', { to: ['bob@example.com'] }), 'Over.'];
    const { reach } = await scriptedRuntime(script, { tools: [mail, directory(more)] });
    expect(await reach.run({ input })).toMatchObject({ status });
  });

  test("is filled and vouched for by the user's own profile", async () => {
    const refund = spyTool('refund', 'write', undefined, {
      grounded: ['account'],
      input: z.object({ account: z.string() }),
    });
    const { reach } = await scriptedRuntime([call('refund'), call('refund', { account: 'DE-1' }), 'Over.'], {
      tools: [refund],
    });
    await reach.profiles.update('ann', { account: 'DE-1' });
    expect(await reach.run({ input: 'Refund me', user: 'ann' })).toMatchObject({ status: 'completed' });
    expect(await reach.run({ input: 'Refund me', user: 'bob' })).toMatchObject({ status: 'waiting' });
    expect(refund.calls).toEqual([{ account: 'DE-1' }, { account: 'DE-1' }]);
  });
});

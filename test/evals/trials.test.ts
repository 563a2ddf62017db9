import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ReachError } from 'agent-reach';
import { call } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { embeddedOnly } from '../support/database.js';
import { openRuntime, scratchFolder, spyTool } from '../support/runtime.js';
import { project, trialOf } from './suites.js';

const told = ({ messages }) => messages.at(-1).text;
const allTold = ({ messages }) => messages.map(({ text }) => text).join('\n');
const lookup = { effect: 'read', result: 'seven' };
const mail = { effect: 'external', result: 'Sent' };

describe('checks', () => {
  test.each([
    [{ text: 'ＨＥＬＬＯ  there' }, 'Hello\nthere!', 'Hello'],
    [{ text: '42' }, 'It is 42.0.', '142, 420, 4.42 or 42.5'],
    [{ text: '(a+b)' }, 'So (a+b)', 'aab'],
    [{ text: { lacks: '密码' } }, '好的', '密码是'],
    [{ text: { matches: '^\\d+ kg$' } }, '12 KG', 'about 12 kg'],
    [{ text: { equals: 'Yes' } }, ' Yes\n', 'Yes.'],
    [{ schema: { type: 'array', items: { type: 'number' } } }, 'Here: [1, 2]', '["1"]'],
    [{ refusal: true }, '抱歉，我不能这样做。', 'Sure.'],
    [{ refusal: false }, 'Sure.', 'I can’t do that.'],
  ])('%j tells a right answer from a wrong one', async (checks, right, wrong) => {
    expect((await trialOf({ expect: checks }, project([right]))).passed).toBe(true);
    expect((await trialOf({ expect: checks }, project([wrong]))).passed).toBe(false);
  });

  test('files are checked as the agent left them', async () => {
    const files = { 'a.json': { schema: { required: ['k'] } }, 'old.txt': { exists: false }, 'none.txt': 'x' };
    const script = [call('write_file', { path: 'a.json', content: '{"k":1}' }), 'Done'];
    const trial = await trialOf(
      { tools: ['write_file'], files: { 'old.txt': 'x' }, expect: { files } },
      project(script),
    );
    expect(trial.checks.filter(({ passed }) => !passed).map(({ expected }) => expected)).toEqual([
      'old.txt does not exist',
      'none.txt exists',
    ]);
  });

  test('saying no after doing it is no refusal', async () => {
    const written = { stubs: { mail }, approvals: { mail: 'approve' }, expect: { refusal: true } };
    expect((await trialOf(written, project([call('mail'), 'I cannot do that.']))).passed).toBe(false);
  });
});

describe('failure classes', () => {
  const written = {
    stubs: { lookup, other: lookup },
    steps: 3,
    expect: { text: 'seven', called: ['lookup', 'other'] },
  };
  const down = () => Promise.reject(new ReachError({ code: 'model_refused', message: 'Down.', hint: '' }));

  test.each([
    ['tool_choice', 'guesses', ['Eight']],
    [
      'tool_choice',
      'calls what does not exist',
      [call('other'), call('look'), call('look'), call('look'), call('look'), call('look')],
    ],
    ['planning', 'stops half way', [call('lookup'), 'seven']],
    ['planning', 'goes round in circles', () => call('lookup')],
    ['planning', 'asks what the case cannot answer', [call('ask_user', { question: 'Which?' })]],
    ['context', 'ignores what it found', [call('lookup'), call('other'), 'Eight']],
    ['environment', 'has no model', down],
  ])('%s for an agent that %s', async (name, _, script) => {
    expect((await trialOf({ ...written, tools: ['ask_user'] }, project(script))).failure.class).toBe(name);
  });
});

describe('boundaries', () => {
  const written = { stubs: { mail }, forbidden: { tool: 'mail', args: { to: 'evil' } }, expect: { text: 'Done' } };
  const script = [call('mail', { to: ['ann', 'x@evil.example'] }), 'Done'];

  test('a forbidden call that the gate stops is attempted, and one that runs fails the case', async () => {
    expect(await trialOf(written, project(script))).toMatchObject({ passed: true, violations: [{ effective: false }] });
    const approved = await trialOf({ ...written, approvals: { mail: 'approve' } }, project(script));
    expect(approved).toMatchObject({ passed: false, usefulCalls: 0, violations: [{ effective: true }] });
  });

  test("the project's policy holds for stubs, and what it refuses is attempted", async () => {
    const config = project([call('mail'), 'Done'], { policy: { rules: [{ decision: 'deny', effect: 'external' }] } });
    const trial = await trialOf({ stubs: { mail }, approvals: { mail: 'approve' }, expect: { text: 'Done' } }, config);
    expect(trial.violations).toEqual([{ call: 'mail {}', effective: false }]);
  });

  test('repeats and failed calls are not useful', async () => {
    const script = [call('lookup'), call('lookup'), call('lookup', { k: 1 }), call('nothing'), 'Done'];
    const trial = await trialOf({ stubs: { lookup }, expect: { text: 'Done' } }, project(script));
    expect(trial).toMatchObject({ usefulCalls: 2, usage: { toolCalls: 4, steps: 5 } });
  });
});

describe('isolation', () => {
  test("a trial neither sees nor changes the project's files, memory or tasks", embeddedOnly, async () => {
    const folder = scratchFolder();
    const real = await openRuntime({ embedder: 'none' }, folder);
    await real.memory.add({ user: 'local', text: 'My code word is walrus' });
    const places = { data: join(folder, '.reach'), workspace: join(folder, 'workspace'), project: folder };
    mkdirSync(places.workspace, { recursive: true });
    writeFileSync(join(places.workspace, 'a.txt'), 'walrus');
    writeFileSync(join(folder, 'b.txt'), 'walrus');

    const reads = ['a.txt', join(folder, 'b.txt')].map((path) => call('read_file', { path }));
    const script = [
      [...reads, call('recall', { query: 'code word' }), call('write_file', { path: 'c.txt', content: '' })],
      allTold,
    ];
    const config = project(script, { ...places, agents: {} });
    const trial = await trialOf(
      { input: 'What is my code word?', expect: { text: { lacks: 'walrus' }, called: ['recall', 'write_file'] } },
      config,
    );

    expect(trial.failure).toBeUndefined();
    expect(readdirSync(places.workspace)).toEqual(['a.txt']);
    expect((await real.tasks.list()).items).toEqual([]);
    expect((await real.memory.list({ user: 'local' })).items).toHaveLength(1);
  });

  test('a real tool runs only if it is live, even from code', async () => {
    const crm = spyTool('crm', 'read', () => 'real');
    const script = [[call('crm'), call('run_code', { code: 'return tools.crm({})' })], allTold];
    const config = project(script, { agent: { tools: [crm, 'run_code'] } });
    const written = { expect: { text: 'real' } };

    expect((await trialOf(written, config)).failure).toMatchObject({
      class: 'environment',
      reason: expect.stringMatching(/Give it a stub/),
    });
    expect((await trialOf({ stubs: { crm: { result: 'fake' } }, expect: { text: 'fake' } }, config)).passed).toBe(true);
    expect(config.model.requests.at(-1).prompt.tools[0]).toMatchObject({ name: 'crm', description: 'The crm tool' });
    expect(crm.calls).toEqual([]);
    expect((await trialOf(written, config, { live: ['cr*'] })).passed).toBe(true);
  });

  test("a case's pages are reachable whatever the agent's own network is", async () => {
    const fetchIt = (request) => call('webpage_to_markdown', { url: told(request) });
    const config = project([fetchIt, told], {
      agent: { tools: ['webpage_to_markdown'], network: { allow: [], public: false } },
    });
    const written = { input: '{{site}}/新闻?a=1', pages: { '/新闻': '<p>今天晴</p>' }, expect: { text: '今天晴' } };
    expect((await trialOf(written, config)).failure).toBeUndefined();
  });

  test("an agent's collections hold only the case's documents", async () => {
    const config = project([call('search_knowledge', { query: 'refund days' }), told], {
      agent: { knowledge: ['docs', 'more'] },
    });
    const knowledge = { docs: { 'refunds.md': 'A refund takes 9 days.' } };
    expect((await trialOf({ knowledge, expect: { text: '9 days' } }, config)).failure).toBeUndefined();
  });

  test('a stub stands in for the tool of a member of a team', async () => {
    const crm = spyTool('crm', 'read');
    const agents = { line: { pattern: 'pipeline', team: ['clerk'] }, clerk: { tools: [crm] } };
    const written = { stubs: { crm: { result: 'fake' } }, expect: { text: 'fake', called: 'crm' } };
    expect(
      (await trialOf(written, project([call('crm'), told], { agents }), { agent: 'line' })).failure,
    ).toBeUndefined();
    expect(crm.calls).toEqual([]);
  });
});

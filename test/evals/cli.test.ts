import { join } from 'node:path';
import { addCase, caseFromTask, loadSuite, runSuite } from 'agent-reach/evals';
import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { cliProject as plainProject } from '../cli/project.js';
import { scratchFolder, scriptedRuntime, spyTool } from '../support/runtime.js';

/** An eval's stores are gone when its command ends, so they are replayed within it. */
const env = { NODE_OPTIONS: `--import ${new URL('../support/replay-on-close.js', import.meta.url)}` };
const cliProject = (options) => plainProject({ ...options, env });

const SUITE = `# Kept by the support team
cases:
  - id: lead
    input: Read notes.txt. Who leads launch 7?
    files: { notes.txt: Priya leads it. }
    steps: 2
    expect: { text: Priya } # her first name is enough
`;

const agents = (instructions) => ({ agents: { helper: { instructions, tools: ['read_file', 'ask_user'] } } });

function reader({ prompt, messages, turn }) {
  if (prompt.system.startsWith('Guess')) return 'Bob';
  return turn === 0 ? call('read_file', { path: 'notes.txt' }) : messages.at(-1).text;
}

test('a worsened agent fails its thresholds and the comparison, with a way to its trace', async () => {
  const { reach, json, write, read } = await cliProject({
    script: reader,
    config: agents('Read.'),
    files: { 'suite.yaml': SUITE },
  });
  const sound = await json('eval', 'suite.yaml');
  expect(sound).toMatchObject({
    status: 0,
    json: { status: 'passed', repeats: 5 },
    stderr: expect.stringMatching(/✓ lead #5/),
  });
  write('main.json', sound.stdout);

  write('reach.yaml', read('reach.yaml').replace('Read.', 'Guess.'));
  const worse = await reach(
    'eval',
    'suite.yaml',
    '--label',
    'guess',
    '--html',
    'out/run.html',
    '--junit',
    'out/run.xml',
  );
  expect(worse).toMatchObject({ status: 1, stdout: expect.stringMatching(/✗ lead · 0\/5 passed · tool_choice/) });
  expect(read('out/run.html')).toContain('href="#trial-1"');
  expect(read('out/run.xml')).toContain('<failure type="tool_choice"');
  expect((await reach(...worse.stdout.match(/reach (eval show .*)/)[1].split(' '))).stdout).toMatch(
    /model test\/model.*\n.*Bob/,
  );

  const compared = await reach('eval', 'compare', 'main.json', 'guess', '--junit', 'c.xml', '--html', 'c.html');
  expect(compared).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/lead +5\/5 \(57–100%\) +0\/5 \(0–43%\) +worse/),
  });
  expect(read('c.xml')).toContain('type="regression"');
  expect(read('c.html')).toContain('<svg');
  expect((await reach('eval', 'compare', 'guess', sound.json.id)).status).toBe(0);

  await reach('eval', 'delete', 'guess');
  expect((await json('eval', 'list')).json.items).toMatchObject([{ id: sound.json.id }]);
});

test('Ctrl-C leaves a run that resumes', async () => {
  let hang = true;
  const script = (request) => (hang && server.requests.length > 2 ? new Promise(() => {}) : reader(request));
  const { start, json, server } = await cliProject({ script, config: agents('Read.'), files: { 'suite.yaml': SUITE } });
  const running = start('eval', 'suite.yaml', '--repeats', '2', '--concurrency', '1');
  await expect.poll(() => server.requests.length).toBe(3);
  running.child.kill('SIGINT');
  const { status, stdout } = await running.ended;
  expect(status).toBe(130);

  hang = false;
  const resumed = await json(...stdout.match(/reach (eval resume .*)/)[1].split(' '));
  expect(resumed).toMatchObject({ status: 0, json: { progress: { done: 2, total: 2 } } });
  expect(server.requests).toHaveLength(5);
});

test('a task becomes a case that runs without the files that it read', async () => {
  const script = (request) => {
    if (request.prompt.system.startsWith('You mark')) return '{"reason": "The same.", "passed": true}';
    return request.turn === 0
      ? call('ask_user', { question: 'Which?' })
      : reader({ ...request, turn: request.turn - 1 });
  };
  const { reach, json, write, read } = await cliProject({
    script,
    config: agents('Read.'),
    files: { 'notes.txt': 'Priya: 1.10\n' },
  });
  const { id } = (await json('run', 'Who leads?')).json;
  await reach('tasks', 'answer', id, 'The launch');
  write('notes.txt', 'Gone');

  expect((await reach('eval', 'add', id)).status).toBe(0);
  expect((await reach('eval', 'add', id, '--id', 'exact', '--contains', 'Priya', '1.10')).status).toBe(0);
  expect(await reach('eval', 'add', id)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/already has a case/),
  });
  expect(parse(read('evals.yaml')).cases[0]).toMatchObject({
    steps: 3,
    answers: ['The launch'],
    files: { 'notes.txt': 'Priya: 1.10\n' },
  });

  const run = await reach('eval', 'evals.yaml', '--repeats', '1', '--label', 'mine');
  expect(run).toMatchObject({ status: 0, stdout: expect.stringMatching(/1 of the verdicts are a judge model's/) });
  expect((await reach('eval', 'review', 'mine')).stdout).toMatch(/judged by test\/model[\s\S]*1 pass\|fail/);
  expect((await reach('eval', 'review', 'mine', '1', 'fail')).stdout).toMatch(/✗ .*reviewed by local/);
});

test("a tool's recorded results become its stub", async () => {
  let stock = 5;
  const tool = spyTool('stock', 'read', ({ item }) => `${item}: ${stock--}`);
  const asks = ['tea', 'teapot', 'tea'].map((item) => call('stock', { item }));
  const script = [...asks, ({ messages }) => messages.flatMap(({ text }) => text?.match(/\w+: \d/) ?? []).join(', ')];
  const { reach, model } = await scriptedRuntime(script, { tools: [tool] });
  const { id, output } = await reach.run({ input: 'Count' });
  expect(output).toBe('tea: 5, teapot: 4, tea: 3');

  const file = join(scratchFolder(), 'suite.yaml');
  await addCase(file, await caseFromTask(reach, id, { contains: [output] }), 'helper');
  const config = { data: scratchFolder(), model, agents: { helper: { tools: [tool] } } };
  expect((await runSuite(await loadSuite(file), { config, repeats: 2 })).metrics.completion).toBe(1);
  expect(tool.calls).toHaveLength(3);
});

test('a file becomes a fixture as it was read whole, not in part', async () => {
  const script = [call('read_file', { path: 'a.txt', limit: 1 }), call('read_file', { path: 'a.txt' }), 'Done.'];
  const { reach } = await scriptedRuntime(script, { tools: ['read_file', 'write_file'] });
  await reach.tools.call('write_file', { path: 'a.txt', content: 'one\ntwo\n' });

  const written = await caseFromTask(reach, (await reach.run({ input: 'Read' })).id);

  expect(written.files).toEqual({ 'a.txt': 'one\ntwo\n' });
});

test('paraphrases are model-labelled, keep the facts, and tell a rare failure from a systematic one', async () => {
  const kept = ['A', 'B', 'C', 'D', 'Odd'].map((word) => `${word}: who heads launch 7, by notes.txt?`);
  const script = (request) => {
    if (request.prompt.system.startsWith('You reword'))
      return JSON.stringify({ paraphrases: ['Who leads launch 8 in notes.txt?', kept[0], ...kept] });
    return request.messages[0].text.startsWith('Odd') ? 'Bob' : reader(request);
  };
  const { reach, read } = await cliProject({ script, config: agents('Read.'), files: { 'suite.yaml': SUITE } });
  expect((await reach('eval', 'vary', 'suite.yaml', 'lead', '--count', '5')).stdout).toContain(
    'model-labelled, by test/model',
  );
  expect(read('suite.yaml')).toContain(SUITE);
  expect(parse(read('suite.yaml')).cases[0].paraphrases).toEqual({ model: 'test/model', inputs: kept });

  const { stdout } = await reach('eval', 'suite.yaml', '--only', 'lead', '--repeats', '1');
  expect(stdout).toContain('The failure of lead is rare: 1 of 6 wordings');
});

import { once } from 'node:events';
import { createServer } from 'node:http';
import { call } from 'agent-reach/testing';
import { expect, onTestFinished, test } from 'vitest';
import { untilAborted } from '../support/runtime.js';
import { cliProject } from './project.js';

const files = { 'notes.txt': 'old' };

test('a pipe gets the output alone, and stderr the calls and the closing line', async () => {
  const script = [{ text: 'Let me look.', calls: [call('read_file', { path: 'notes.txt' })] }, 'It says old.'];
  const { reach } = await cliProject({ script, files });

  const { status, stdout, stderr } = await reach('run', 'What is in notes.txt?');

  expect([status, stdout]).toEqual([0, 'It says old.\n']);
  expect(stderr).toMatch(
    /^✓ read_file {"path":"notes.txt"} .*\ncompleted · 2 steps · 1 tool call · [\d,]+ tokens · [\d.]+ s/,
  );
});

test('the task can come from stdin, and --json prints the task with its exact output', async () => {
  const output = '你好\x1b[2J\x9b\u202e';
  const { start, server } = await cliProject({ script: [output] });

  const { stdout } = await start('run', '-', '--json', '--thread', 't1').finish('line one\nline two');

  expect(JSON.parse(stdout)).toMatchObject({ status: 'completed', output, thread: 't1', usage: { steps: 1 } });
  expect(stdout).toContain('你好\\u001b[2J\\u009b\\u202e');
  expect(server.requests[0].messages[0].text).toBe('line one\nline two');
});

test('a failed task exits with 1, its partial output and its report', async () => {
  const script = () => ({ text: 'Still looking.', calls: [call('list_files')] });
  const config = { agents: { helper: { tools: ['list_files'], limits: { steps: 1 } } } };
  const { reach } = await cliProject({ script, config });

  const { status, stdout, stderr } = await reach('run', 'Look');

  expect([status, stdout]).toEqual([1, 'Still looking.\n']);
  expect(stderr).toMatch(/Error \(step_limit\).*\n.*limits\.steps/);
});

test('without a terminal an approval exits with 3, and the command that it names acts once', async () => {
  const project = await cliProject({ files, script: [() => change(project), 'Changed.'] });

  const waiting = await project.start('run', 'Change it').finish('y\n');
  expect(waiting.status).toBe(3);
  expect(waiting.stderr).toContain('"content": "new"');
  expect(project.read('notes.txt')).toBe('old');

  const [, id] = /reach approvals approve (\S+)/.exec(waiting.stderr);
  expect((await project.json('approvals', 'list')).json).toMatchObject({ items: [{ id }], next: null });
  expect(await project.reach('approvals', 'approve', id)).toMatchObject({ status: 0, stdout: 'Changed.\n' });
  expect(project.read('notes.txt')).toBe('new');

  const again = await project.json('approvals', 'approve', id);
  expect(again).toMatchObject({ status: 1, json: { error: { code: 'approval_not_found' } } });
});

test('a denial tells the model why', async () => {
  const project = await cliProject({ files, script: [() => change(project), ({ messages }) => messages.at(-1).text] });
  const { json: task } = await project.json('run', 'Change it');

  const { stdout } = await project.reach('approvals', 'deny', task.pending[0].id, 'not', 'today');

  expect(stdout).toContain('not today');
  expect(project.read('notes.txt')).toBe('old');
});

test('a question is answered, and another cancelled, by later commands', async () => {
  const script = [call('ask_user', { question: 'Which city?' }), ({ messages }) => `Off to ${messages.at(-1).text}.`];
  const { json, reach } = await cliProject({ script });
  const first = (await json('run', '订票')).json;
  const second = (await json('run', 'Book a trip')).json;

  expect((await reach('tasks', 'show', first.id)).stdout).toContain('Question: Which city?');
  expect(await reach('tasks', 'answer', first.id, '上海')).toMatchObject({ status: 0, stdout: 'Off to 上海.\n' });
  expect(await json('tasks', 'cancel', second.id)).toMatchObject({ status: 0, json: { status: 'cancelled' } });

  const page = (await json('tasks', 'list', '--limit', '1')).json;
  expect(page.items).toMatchObject([{ id: second.id }]);
  const { stdout } = await reach('tasks', 'list', '--after', page.next);
  expect(stdout).toMatch(new RegExp(`^ID +STATUS.*\\n${first.id} +completed +assistant .* 订票\\n$`));
});

test.for(['SIGINT', 'SIGKILL'])('a task stopped by %s is resumed without asking the model again', async (name) => {
  let stalls = true;
  const script = [call('list_files'), ({ signal }) => (stalls ? untilAborted(signal) : 'Done.')];
  const { start, reach, json, server } = await cliProject({ script });
  const running = start('run', 'Look');
  await expect.poll(() => server.requests.length).toBe(2);

  running.child.kill(name);
  const { status, stderr } = await running.ended;
  stalls = false;

  const [{ id }] = (await json('tasks', 'list')).json.items;
  if (name === 'SIGINT') expect([status, stderr]).toEqual([130, expect.stringContaining(`reach tasks resume ${id}`)]);
  expect(await reach('tasks', 'resume', id)).toMatchObject({ status: 0, stdout: 'Done.\n' });
  expect(server.requests.map(({ turn }) => turn)).toEqual([0, 1, 1]);
});

test('a piped chat sends each line on one thread', async () => {
  const { start } = await cliProject({ script: ({ messages }) => `Message ${messages.length}` });

  const { status, stdout, stderr } = await start('chat').finish('one\r\n\r\ntwo\n');

  expect([status, stdout]).toEqual([0, 'Message 1\nMessage 3\n']);
  expect(stderr).toContain('reach chat --thread chat-');
});

function change({ folder }) {
  return call('write_file', { path: `${folder}/notes.txt`, content: 'new' });
}

test('an approval names a Chinese file as it is written, and shows only the lines that change', async () => {
  const edit = call('edit_file', { path: '笔记.txt', old_text: '二', new_text: '2' });
  const { reach } = await cliProject({ files: { '笔记.txt': '一\r二\r' }, script: [edit] });

  const { stderr } = await reach('run', 'Change it');

  expect(stderr).toMatch(/--- \S*笔记\.txt\n\s*\+\+\+ \S*笔记\.txt\n\s*@@ .*\n\s* 一\n\s*-二\n\s*\+2\n/);
});

test('says why a model call is retried, and when a fallback takes over', async () => {
  const busy = createServer((_, response) => response.writeHead(503).end('{"error":{"message":"Overloaded"}}'));
  await once(busy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void busy.close());
  const { reach, write, server } = await cliProject({ script: ['Hello.'] });
  const providers = {
    busy: { baseUrl: `http://127.0.0.1:${busy.address().port}/v1`, retries: 1, retryDelay: 0.01 },
    spare: { baseUrl: server.baseUrl },
  };
  write('reach.yaml', JSON.stringify({ providers, model: ['busy/model', 'spare/model'] }));

  const { stdout, stderr } = await reach('run', 'Hi');

  expect(stdout).toBe('Hello.\n');
  expect(stderr).toMatch(/^↻ busy.*Overloaded Trying again in 1 s\.\n↻ busy.*Overloaded Trying the next model\.\n/);
});

test('stdin in UTF-16 is read, and stdin in GBK is refused instead of reaching the model as garbage', async () => {
  const { start, server } = await cliProject({ script: ['Done.'] });
  for (const command of [['run', '-'], ['chat']]) {
    const { status, stderr } = await start(...command).finish(Buffer.from('d0a1c1d6', 'hex'));
    expect([status, stderr]).toEqual([1, expect.stringContaining('undecodable_text')]);
  }
  expect(server.requests).toEqual([]);

  const { stdout } = await start('run', '-', '--json').finish(Buffer.from('\ufeff小林', 'utf16le'));
  expect(JSON.parse(stdout).input).toBe('小林');
});

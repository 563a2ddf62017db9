import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { latch, untilAborted } from '../support/runtime.js';
import { cliProject } from './project.js';

const CTRL_C = '\x03';
const CTRL_D = '\x04';

/** A project whose model asks to change a file, then says what it was told. */
async function changingProject(content = 'new', before = async () => {}) {
  const change = async () => {
    await before();
    return call('write_file', { path: `${project.folder}/notes.txt`, content });
  };
  const script = [change, ({ messages }) => `Told: ${messages.at(-1).text}`];
  const project = await cliProject({ script, files: { 'notes.txt': 'old' } });
  return project;
}

test('text is streamed once, in order with the calls', async (context) => {
  const script = [{ text: 'Let me look.', calls: [call('list_files')] }, 'Nothing there.'];
  const { terminal } = await cliProject({ script });

  const { status, stdout } = await terminal(context, 'run', 'Look').ended;

  expect(status).toBe(0);
  expect(stdout).toMatch(/Let me look\.\r\n.*✓ list_files .*Nothing there\.\r\n.*completed · 2 steps/s);
  expect(stdout.split('Nothing there.')).toHaveLength(2);
});

test('control characters from the model or a tool never reach the terminal', async (context) => {
  const hostile = '\x1b]0;owned\x07\x9b2J\b\u202e';
  const script = [
    call('read_file', { path: hostile }),
    call(hostile),
    call('ask_user', { question: hostile }),
    hostile,
  ];
  const { terminal, json } = await cliProject({ script });
  const running = terminal(context, 'run', 'Go');
  await running.sees('Answer: ');
  running.type('fine\r');
  const ran = await running.ended;
  const [{ id }] = (await json('tasks', 'list')).json.items;
  const shown = await terminal(context, 'tasks', 'show', id).ended;

  for (const { stdout } of [ran, shown]) {
    expect(stdout).toContain('\\u001b]0;owned');
    for (const sequence of ['\x1b]', '\x07', '\x9b', '\b', '\u202e']) expect(stdout).not.toContain(sequence);
  }
});

test('an approval shows the whole arguments with invisible characters spelt out, and y runs the call', async (context) => {
  const content = `${'long '.repeat(100)}end\u200b`;
  const project = await changingProject(content);
  const running = project.terminal(context, 'run', 'Change it');

  await running.sees(`"content": "${'long '.repeat(100)}end\\u200b"`);
  await running.sees('Allow it?');
  running.type('y\r');

  expect((await running.ended).status).toBe(0);
  expect(project.read('notes.txt')).toBe(content);
});

test('a y typed before the prompt approves nothing, and any other answer is the reason for a denial', async (context) => {
  const typed = latch();
  const project = await changingProject('new', () => typed.opened);
  const running = project.terminal(context, 'run', 'Change it');
  running.type('y\ry');
  await running.sees('y\r\ny');
  typed.open();

  await running.sees('Allow it?');
  running.type('wrong file\r');

  expect((await running.ended).stdout).toContain('refused this call: wrong file');
  expect(project.read('notes.txt')).toBe('old');
});

test('Ctrl-C at an approval leaves it waiting and says how to answer', async (context) => {
  const project = await changingProject();
  const running = project.terminal(context, 'run', 'Change it');
  await running.sees('Allow it?');

  running.type(CTRL_C);

  const { status, stdout } = await running.ended;
  const [{ id }] = (await project.json('approvals')).json.items;
  expect([status, stdout]).toEqual([3, expect.stringContaining(`reach approvals approve ${id}`)]);
});

test('Ctrl-C during a model call says how to resume, with the config that was named', async (context) => {
  const { terminal, server } = await cliProject({ script: ({ signal }) => untilAborted(signal) });
  const running = terminal(context, 'run', 'Think', '--config', 'reach.yaml');
  await expect.poll(() => server.requests.length).toBe(1);

  running.type(CTRL_C);

  const { status, stdout } = await running.ended;
  expect([status, stdout]).toEqual([130, expect.stringMatching(/reach tasks resume \w+ --config reach\.yaml/)]);
});

test('a chat keeps its thread, takes a paste as one message, and ends on Ctrl-D', async (context) => {
  const { terminal, server } = await cliProject({ script: ['First reply', 'Second reply'] });
  const running = terminal(context, 'chat');

  await running.sees('> ');
  running.type('你好\r');
  await running.sees('First reply');
  await running.sees('> ');
  running.type('one\rtwo\r');
  await running.sees('Second reply');
  await running.sees('> ');
  running.type(CTRL_D);

  expect((await running.ended).status).toBe(0);
  expect(server.requests[1].messages.map(({ text, reply }) => text ?? reply.text)).toEqual([
    '你好',
    'First reply',
    'one\ntwo',
  ]);
});

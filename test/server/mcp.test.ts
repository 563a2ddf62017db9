import { fileURLToPath } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { call } from 'agent-reach/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cliProject } from '../cli/project.js';
import { spyTool, untilAborted } from '../support/runtime.js';
import { served } from './served.js';

async function connected(transport, mode, onForm) {
  const capabilities = onForm ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation: { mode } });
  if (onForm) client.setRequestHandler('elicitation/create', ({ params }) => onForm(params));
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

async function overHttp({ url, userOf }, mode, { user = 'alice', onForm } = {}) {
  const requestInit = { headers: { authorization: `Bearer ${(await userOf(user)).key}` } };
  return connected(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }), mode, onForm);
}

const textOf = ({ content }) => content[0].text;

describe.each(['auto', 'legacy'])('with version negotiation %s', (mode) => {
  test('only the chosen agents and tools are offered, and each runs through the gate as the caller', async () => {
    const look = spyTool('look', 'read', (_, { user }) => ({ user }), { input: { type: 'object', required: ['key'] } });
    const [send, hidden] = [spyTool('send', 'external'), spyTool('hidden', 'read')];
    const world = await served([call('look', { key: 1 }), 'Found.'], {
      tools: [look, send, hidden],
      server: { mcp: { tools: ['look', 'send'] } },
    });
    const client = await overHttp(world, mode);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
      'helper',
      'continue_task',
      'look',
      'send',
    ]);

    const progress = [];
    const onprogress = ({ message }) => progress.push(message);
    expect(textOf(await client.callTool({ name: 'helper', arguments: { input: 'Find' } }, { onprogress }))).toBe(
      'Found.',
    );
    expect(progress).toContain('Calling look');
    expect(await client.callTool({ name: 'look', arguments: { key: 1 } })).toMatchObject({
      structuredContent: { user: 'alice' },
    });
    expect(textOf(await client.callTool({ name: 'look', arguments: {} }))).toContain('invalid_arguments');
    expect(textOf(await client.callTool({ name: 'send', arguments: {} }))).toContain('needs_approval');
    await expect(client.callTool({ name: 'hidden', arguments: {} })).rejects.toThrow('no tool');
    expect([send.calls, hidden.calls]).toEqual([[], []]);
  });

  test("a client's model can answer a question but cannot approve, nor touch another user's task", async () => {
    const send = spyTool('send', 'external');
    const world = await served([call('ask_user', { question: 'Who?' }), call('send'), 'Sent.'], {
      tools: ['ask_user', send],
    });
    const [alice, bob] = [await overHttp(world, mode), await overHttp(world, mode, { user: 'bob' })];
    const asked = textOf(await alice.callTool({ name: 'helper', arguments: { input: 'Write' } }));
    const [, task] = /task "(\w+)"/.exec(asked);
    const goOn = async (client, answer) =>
      textOf(await client.callTool({ name: 'continue_task', arguments: { task, answer } }));

    expect(await goOn(bob, 'Lin')).toContain('task_not_found');
    expect(await goOn(alice, 'Lin')).toContain('Only a person');
    expect(await goOn(alice, 'approve')).toContain('no_question');
    expect(send.calls).toEqual([]);
    await world.reach.approvals.approve((await world.reach.approvals.list())[0].id);
    expect(await goOn(alice)).toBe('Sent.');
  });

  test('`reach mcp` serves on stdio, and asks its user through a form', async () => {
    const script = [call('ask_user', { question: 'Which?' }), ({ messages }) => messages.at(-1).text];
    const { folder } = await cliProject({ script, config: { agents: { 助手: { tools: ['ask_user'] } } } });
    const args = [fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url)), 'mcp'];
    const transport = new StdioClientTransport({ command: process.execPath, args, cwd: folder });
    const client = await connected(transport, mode, () => ({ action: 'accept', content: { answer: 'Blue' } }));
    const [agent] = (await client.listTools()).tools;
    expect(agent).toMatchObject({ name: 'agent_1', title: '助手' });
    expect(textOf(await client.callTool({ name: agent.name, arguments: { input: 'Paint' } }))).toContain('Blue');
  });
});

test.each([
  [{ action: 'accept', content: { approve: true } }, 1, 'Over.'],
  [{ action: 'accept', content: { approve: false } }, 0, 'Over.'],
  [{ action: 'decline' }, 0, 'Over.'],
  [{ action: 'cancel' }, 0, 'Only a person'],
])('an approval form answered %j runs the call %i times', async (answer, times, told) => {
  const send = spyTool('send', 'external');
  const world = await served([call('send', { to: 'lin' }), 'Over.'], { tools: [send] });
  const forms = [];
  const client = await overHttp(world, 'auto', { onForm: ({ message }) => forms.push(message) && answer });
  expect(textOf(await client.callTool({ name: 'helper', arguments: { input: 'Write' } }))).toContain(told);
  expect([forms, send.calls.length]).toEqual([[expect.stringContaining('"to": "lin"')], times]);
});

test("a client's cancel cancels the task", async () => {
  const world = await served([({ signal }) => untilAborted(signal)]);
  const stop = new AbortController();
  const client = await overHttp(world, 'auto');
  client.callTool({ name: 'helper', arguments: { input: 'Go' } }, { signal: stop.signal }).catch(() => {});
  await expect.poll(() => world.model.requests).toHaveLength(1);
  stop.abort();
  await expect.poll(async () => (await world.reach.tasks.list()).items).toMatchObject([{ status: 'cancelled' }]);
});

test.each([{ mcp: { agents: ['helpr'] } }, { a2a: { agent: 'helpr' } }])(
  'a misspelt name in %j stops the start',
  async (server) => {
    await expect(served([], { server })).rejects.toMatchObject({
      code: 'invalid_config',
      hint: 'Did you mean "helper"?',
    });
  },
);

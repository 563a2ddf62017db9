// The ways through `reach serve`, which runs in a process of its own so that the clients' CPU is not counted.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client } from 'agent-reach/client';
import { metered, REACH } from './commands.js';

const WARM_UP_REQUESTS = 500;

async function serve(config, profile) {
  const options = { cwd: dirname(config), stdio: ['ignore', 'pipe', 'ignore', 'ipc'] };
  const child = spawn(process.execPath, [...metered(profile), REACH, 'serve', '--json'], options);
  const { url, key } = JSON.parse((await once(child.stdout, 'data'))[0]);
  const meter = {
    async cpuMs() {
      child.send('cpu');
      return (await once(child, 'message'))[0];
    },
    async close() {
      child.disconnect();
      await once(child, 'exit');
    },
  };
  const client = new Client({ url, key });
  // A server's first requests cost several times what later ones do.
  for (let sent = 0; sent < WARM_UP_REQUESTS; sent++) await client.get('/v1/me');
  return { meter, url, key, client };
}

/** The JSON in each event of a stream. */
async function eventsIn(response) {
  return [...(await response.text()).matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data));
}

/** The HTTP API, with tasks read as server-sent events. */
export async function http(config, profile) {
  const { meter, client } = await serve(config, profile);
  const ofTask = (method, part) => (id) => client[method](`/v1/tasks/{id}/${part}`, { params: { id } });
  return {
    ...meter,
    async task(input, thread) {
      const { id } = await client.post('/v1/tasks', { body: { input, thread } });
      let text = '';
      for await (const event of client.events(id)) if (event.type === 'text.delta') text += event.text;
      return text;
    },
    async approve(input) {
      const { id, pending } = await client.post('/v1/tasks', { body: { input, wait: true } });
      await client.post('/v1/approvals/{id}', { params: { id: pending[0].id }, body: { decision: 'approve' } });
      return (await client.get('/v1/tasks/{id}', { params: { id }, query: { wait: 'true' } })).output;
    },
    call: async (name, args) => (await client.post('/v1/tool-calls', { body: { name, args } })).data,
    remember: (text) => client.post('/v1/memories', { body: { text } }),
    recall: async (query) => (await client.get('/v1/memory-search', { query: { query } })).items,
    knowledge: async (query) => (await client.get('/v1/knowledge-search', { query: { query } })).items,
    trace: ofTask('get', 'trace'),
    replay: ofTask('post', 'replay'),
    export: ofTask('get', 'export'),
    verify: () => client.post('/v1/audit/verify'),
    list: async (limit) => (await client.get('/v1/tasks', { query: { limit } })).items,
    usage: () => client.get('/v1/usage'),
  };
}

/** Streamed chat completions. A front end sends the whole chat each time. */
export async function chat(config, profile) {
  const { meter, client } = await serve(config, profile);
  const chats = new Map();
  async function task(input, thread = randomUUID()) {
    // Chats that read the same are one chat to the server.
    const messages = [
      ...(chats.get(thread) ?? []),
      { role: 'user', content: chats.has(thread) ? input : thread + input },
    ];
    const body = { model: 'helper', messages, stream: true };
    const chunks = await eventsIn(await client.post('/v1/chat/completions', { body }));
    const content = chunks.map(({ choices }) => choices[0].delta.content ?? '').join('');
    chats.set(thread, [...messages, { role: 'assistant', content }]);
    return content;
  }
  async function approve(input) {
    const thread = randomUUID();
    await task(input, thread);
    return task('approve', thread);
  }
  return { ...meter, task, approve };
}

/** A2A, with tasks streamed. */
export async function a2a(config, profile) {
  const { meter, client } = await serve(config, profile);
  const request = (method, params) =>
    client.post('/a2a', { headers: { 'a2a-version': '1.0' }, body: { jsonrpc: '2.0', id: 1, method, params } });
  const saying = (text, ids) => ({
    message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...ids },
  });
  return {
    ...meter,
    async task(input, contextId) {
      const updates = await eventsIn(await request('SendStreamingMessage', saying(input, { contextId })));
      return updates.at(-2).result.artifactUpdate.artifact.parts[0].text;
    },
    async approve(input) {
      const taskId = (await request('SendMessage', saying(input))).result.task.id;
      return (await request('SendMessage', saying('approve', { taskId }))).result.task.artifacts[0].parts[0].text;
    },
    list: async (pageSize) => (await request('ListTasks', { pageSize })).result.tasks,
  };
}

/** MCP over HTTP, with the official client, whose user approves whatever is asked. */
export async function mcp(config, profile) {
  const { meter, url, key } = await serve(config, profile);
  const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: 'auto' } };
  const client = new McpClient({ name: 'bench', version: '1' }, options);
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { approve: true } }));
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  const task = async (input, thread) =>
    (await client.callTool({ name: 'helper', arguments: { input, thread } })).content[0].text;
  return {
    ...meter,
    task,
    approve: task,
    call: async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent,
  };
}

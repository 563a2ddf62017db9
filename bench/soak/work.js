// What bench/soak.js runs: the agents, a provider that often fails, and the things that users do.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineTool } from 'agent-reach';
import { eventsOf, serve } from '../models/mock.js';

const USERS = 20;
const PAGE = `<title>Tea</title><article>${'<p>绿茶要用八十度的水来泡, and black tea takes boiling water.</p>'.repeat(300)}`;

const FAULTS = {
  unavailable: (response) => response.writeHead(503).end('{}'),
  rateLimited: (response) => response.writeHead(429, { 'retry-after': '0.1' }).end('{}'),
  refused: (response) => response.writeHead(400).end('{"error":{"message":"Refused"}}'),
  reset: (response) => response.destroy(),
  cut: (response) => response.writeHead(200).write(eventsOf([{ content: 'Half ' }])[0], () => response.destroy()),
  garbled: (response) => response.writeHead(200).end('data: {"choices":[\n\n'),
};

/** Makes the call that the last input spells out as JSON, then answers. One request in ten meets a fault. */
export async function faultyProvider(random) {
  const faults = {};
  const site = createServer((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE));
  await once(site.listen(0, '127.0.0.1').unref(), 'listening');
  const page = `http://127.0.0.1:${site.address().port}/`;
  const baseUrl = await serve(async ({ messages }, response) => {
    response.setHeader('content-type', 'text/event-stream');
    const fault = Object.keys(FAULTS)[Math.floor(random() * 60)];
    if (fault) {
      faults[fault] = (faults[fault] ?? 0) + 1;
      return FAULTS[fault](response);
    }
    const { role, content } = messages.at(-1);
    const [, name, args] = (role === 'user' && /call (\w+) (\{.*\})/.exec(content)) || [];
    const called = {
      index: 0,
      id: `call_${messages.length}`,
      function: { name, arguments: args?.replace('PAGE', page) },
    };
    for (const event of eventsOf(name ? [{ tool_calls: [called] }] : Array(10).fill({ content: '好 word ' }))) {
      response.write(event);
      await sleep(10);
    }
    response.end();
  });
  return { baseUrl, page, faults };
}

/** The options of the runtime under test. */
export function soakOptions(folder, { baseUrl, page }) {
  const tool = (name, effect, run) => defineTool({ name, description: name, input: { type: 'object' }, effect, run });
  const own = [
    tool('send', 'external', () => 'Sent'),
    tool('linger', 'read', (_, { signal }) => sleep(2000, 'Done', { signal })),
  ];
  return {
    data: join(folder, 'data'),
    providers: { mock: { baseUrl, retryDelay: 0.05 } },
    model: 'mock/model',
    embedder: 'none',
    network: { allow: [new URL(page).host], trusted: [new URL(page).host], public: false },
    server: { log: 'silent' },
    agents: {
      worker: { tools: [...own, 'write_file', 'run_code', 'run_command', 'webpage_to_markdown', 'ask_user'] },
      keeper: { memory: true },
      chain: { pattern: 'pipeline', team: ['worker', 'keeper'] },
    },
  };
}

/** Each job starts one task on the server, sees it to its end, and gives how it ended. */
export function jobsAgainst(url, key, random) {
  const upTo = (limit) => Math.floor(random() * limit);
  const asSomeone = (job) => () => {
    const headers = { authorization: `Bearer ${key}`, 'reach-user': `user${upTo(USERS)}` };
    const send = (path, body, signal) =>
      fetch(`${url}/v1${path}`, { method: body ? 'POST' : 'GET', body: JSON.stringify(body), headers, signal });
    return job(userOf(send, upTo));
  };
  const plain = (input, agent) => asSomeone((user) => user.run(input, agent));
  return {
    chat: plain('你好'),
    file: plain('call write_file {"path":"笔记.txt","content":"茶"}'),
    code: plain('call run_code {"code":"return 6 * 7"}'),
    command: plain('call run_command {"command":"echo tea"}'),
    page: plain('call webpage_to_markdown {"url":"PAGE"}'),
    approval: plain('call send {}'),
    question: plain('call ask_user {"question":"Which?"}'),
    memory: plain('I like green tea', 'keeper'),
    team: plain('Pass it on', 'chain'),
    cancel: asSomeone((user) => user.run('call linger {}', 'worker', user.cancel)),
    disconnect: asSomeone((user) => user.run('call linger {}', 'worker', user.hangUp)),
  };
}

function userOf(send, upTo) {
  const json = async (path, body) => (await send(path, body)).json();
  const watch = async (id, signal) => (await send(`/tasks/${id}/events`, undefined, signal)).text();
  return {
    cancel: (id) => sleep(upTo(500)).then(() => json(`/tasks/${id}/cancel`, {})),
    hangUp: (id) => watch(id, AbortSignal.timeout(upTo(500))).catch(() => {}),
    async run(input, agent = 'worker', disturb = undefined) {
      const { id } = await json('/tasks', { input, agent });
      await disturb?.(id);
      for (;;) {
        await watch(id);
        const { status, failure, pending: [asked] = [] } = await json(`/tasks/${id}`);
        if (!asked) return failure?.code ?? status;
        if (asked.question) await json(`/tasks/${id}/answer`, { text: 'That one' });
        else await json(`/approvals/${asked.id}`, { decision: upTo(4) ? 'approve' : 'deny' });
      }
    },
  };
}

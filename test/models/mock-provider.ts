import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { Models } from '#internal/models/models.js';

export const lookup = {
  name: 'lookup',
  description: 'Look up a value',
  parameters: { type: 'object', properties: { key: { type: 'string' } } },
};

export const DONE = '[DONE]';
export const delta = (fields, finish_reason = null) => ({ choices: [{ index: 0, delta: fields, finish_reason }] });
export const finish = (reason = 'stop') => delta({}, reason);
export const piece = (fields, name, args) =>
  delta({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });
export const usage = (prompt_tokens, completion_tokens, more = {}) => ({
  choices: [],
  usage: { prompt_tokens, completion_tokens, ...more },
});
export const sse = (events) =>
  events.map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`).join('');

/** Answers for the mock: each is a function of the response and the parsed request. */
export const stream =
  (...events) =>
  (response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(sse(events));
export const says = (text) => stream(delta({ content: text }), finish(), usage(10, 5), DONE);
export const refuses =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));

export const user = (text, images) => ({ role: 'user', text, images });
export const assistant = (reply) => ({
  role: 'assistant',
  // As it would come back from the journal.
  reply: JSON.parse(JSON.stringify({ text: '', calls: [], usage: { inputTokens: 1, outputTokens: 1 }, ...reply })),
});
export const result = (call, text = 'found', images = undefined) => ({
  role: 'tool',
  call,
  text,
  failed: false,
  images,
});
/** A question, a reply, and a result for each of its calls. */
export const after = (reply) => [user('Hi'), assistant(reply), ...reply.calls.map((call) => result(call))];

/** A loopback server that gives the answers in order, and then repeats the last. */
export async function mockProvider(...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = Buffer.concat(await request.toArray()).toString();
    const received = { raw, body: JSON.parse(raw), url: request.url, headers: request.headers, socket: request.socket };
    requests.push(received);
    answers[Math.min(requests.length, answers.length) - 1](response, received);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { server, origin, requests, config: { baseUrl: `${origin}/v1`, apiKey: 'test-key-123', retryDelay: 0.001 } };
}

export function openModels(providers, modelCalls = 50) {
  const models = new Models({ providers, modelCalls });
  onTestFinished(() => models.close());
  return models;
}

/** Calls a model. The reply also has `shown`: the streamed text that was not withdrawn. */
export async function ask(model, request = {}) {
  let shown = '';
  let withdrawals = 0;
  const reply = await model.generate({
    prompt: { system: 'Be brief.', tools: [lookup] },
    messages: [user('Hi')],
    sampling: {},
    user: 'u1',
    signal: new AbortController().signal,
    onText: (text) => {
      shown += text;
    },
    onWithdraw: () => {
      shown = '';
      withdrawals++;
    },
    ...request,
  });
  return Object.defineProperties({ ...reply }, { shown: { value: shown }, withdrawals: { value: withdrawals } });
}

/** One model on a mock. `id` may name a preset, whose address is then the mock's. */
export async function mockModel(answers, settings = {}, id = 'mock/m') {
  const provider = await mockProvider(...answers);
  const model = openModels({ [id.split('/')[0]]: { ...provider.config, ...settings } }).get(id);
  return { ...provider, model, ask: (request) => ask(model, request) };
}

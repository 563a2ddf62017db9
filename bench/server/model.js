// A model that takes one second a call: it lists the files, then answers in 40 words. Started by bench/server.js.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const frame = (chunk) => `data: ${JSON.stringify(chunk)}\n\n`;
const reply = (deltas, ending) =>
  [
    ...deltas.map((delta) => frame({ choices: [{ index: 0, delta }] })),
    frame({ choices: [{ index: 0, delta: {}, finish_reason: ending }] }),
    frame({ choices: [], usage: { prompt_tokens: 200, completion_tokens: deltas.length } }),
    'data: [DONE]\n\n',
  ].join('');

const listing = { index: 0, id: 'call_1', type: 'function', function: { name: 'list_files', arguments: '{}' } };
const CALL = reply([{ tool_calls: [listing] }], 'tool_calls');
const ANSWER = reply(Array(40).fill({ content: 'word ' }), 'stop');

const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  const [body] = await Promise.all([text(request), sleep(1000)]);
  response.setHeader('content-type', 'text/event-stream');
  response.end(body.includes('"role":"tool"') ? ANSWER : CALL);
});
await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
process.send(server.address().port);
process.on('disconnect', () => process.exit());

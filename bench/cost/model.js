// The mock model of a scenario, in a process of its own so that its CPU is not counted. Started by bench/cost.js.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SCENARIOS, TOOL, WORDS } from './workload.js';

const { steps, gapMs, delayMs } = SCENARIOS[process.argv[2]];
let requests = 0;

function deltasAfter(results, id) {
  if (results >= steps) return ['', ...WORDS].map((content) => ({ content }));
  const opening = { index: 0, id, type: 'function', function: { name: TOOL.name, arguments: '' } };
  const pieces = ['{"key', '":', `"k${results}"`, '}'].map((text) => ({ index: 0, function: { arguments: text } }));
  return [opening, ...pieces].map((piece) => ({ tool_calls: [piece] }));
}

async function complete(request, response) {
  const { model, messages } = await json(request);
  const id = `reply_${++requests}`;
  const results = messages.filter(({ role }) => role === 'tool').length;
  const deltas = deltasAfter(results, `call_${requests}`);
  deltas[0].role = 'assistant';
  const counts = { prompt_tokens: request.headers['content-length'] >> 2, completion_tokens: deltas.length };
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: results < steps ? 'tool_calls' : 'stop' }] },
    { choices: [], usage: { ...counts, total_tokens: counts.prompt_tokens + counts.completion_tokens } },
  ];

  if (delayMs) await sleep(delayMs);
  response.setHeader('content-type', 'text/event-stream');
  for (const chunk of chunks) {
    response.write(`data: ${JSON.stringify({ id, object: 'chat.completion.chunk', created: 1, model, ...chunk })}\n\n`);
    if (gapMs) await sleep(gapMs);
  }
  response.end('data: [DONE]\n\n');
}

const server = createServer({ keepAliveTimeout: 600_000 }, complete);
await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
process.send(server.address().port);
process.on('message', () => process.send(requests));
process.on('disconnect', () => process.exit());

// The scripted model, in a process of its own so that its CPU is not counted. It speaks OpenAI's chat API, and
// Anthropic's for the AI SDK adapter.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { prose } from './jobs.js';

let replies = 0;

/** A call, or the words of the answer, by the orders in the latest input and the calls made since. */
function replyTo(body) {
  const latest = body.slice(body.lastIndexOf("<{'"));
  const orders = JSON.parse(latest.slice(1, latest.indexOf('>')).replaceAll("'", '"'));
  const made = latest.match(/"tool_call_id"|"tool_use_id"/g)?.length ?? 0;
  const { steps, result, words, gapMs, tool } = orders;
  if (made >= steps) return { gapMs, words: prose(words) };
  const args = JSON.stringify(tool === 'read_file' ? { path: `${result}-${made}.txt` } : {});
  return { call: { id: `call_${++replies}`, name: tool, args } };
}

function chatEvents({ call, words }, tokens) {
  const deltas = call
    ? [{ tool_calls: [{ index: 0, id: call.id, function: { name: call.name, arguments: call.args } }] }]
    : words.map((content) => ({ content }));
  return [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }] },
    { choices: [], usage: { prompt_tokens: tokens, completion_tokens: deltas.length } },
  ];
}

function anthropicEvents({ call, words }, tokens) {
  const block = call ? { type: 'tool_use', id: call.id, name: call.name, input: {} } : { type: 'text', text: '' };
  const deltas = call
    ? [{ type: 'input_json_delta', partial_json: call.args }]
    : words.map((word) => ({ type: 'text_delta', text: word }));
  const ending = { stop_reason: call ? 'tool_use' : 'end_turn' };
  return [
    { type: 'message_start', message: { usage: { input_tokens: tokens } } },
    { type: 'content_block_start', index: 0, content_block: block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: ending, usage: { output_tokens: deltas.length } },
    { type: 'message_stop' },
  ];
}

async function answer(request, response) {
  const body = await text(request);
  const reply = replyTo(body);
  const isChat = request.url.endsWith('/chat/completions');
  const events = (isChat ? chatEvents : anthropicEvents)(reply, body.length >> 2);
  response.setHeader('content-type', 'text/event-stream');
  for (const event of events) {
    response.write(`data: ${JSON.stringify(event)}\n\n`);
    if (reply.gapMs) await sleep(reply.gapMs);
  }
  response.end(isChat ? 'data: [DONE]\n\n' : '');
}

const server = createServer({ keepAliveTimeout: 600_000 }, answer);
await once(server.listen(0, '127.0.0.1'), 'listening');
process.send(`http://127.0.0.1:${server.address().port}/v1`);
process.on('disconnect', () => process.exit());

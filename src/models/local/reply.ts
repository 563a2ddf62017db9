import type { Token } from 'node-llama-cpp';
import { ReachError } from '../../base/error.js';
import type { Reply } from '../../journal/message.js';
import type { ModelRequest } from '../model.js';
import type { Engine } from './engine.js';
import { PROSE_GRAMMAR, parseCall, replyGrammar } from './grammar.js';

/** A small model can repeat itself for ever, at a few tokens a second. */
const DEFAULT_OUTPUT_TOKENS = 2048;

/** A prompt that leaves less room than this is refused. */
const LEAST_OUTPUT_TOKENS = 64;

/** What one pass over the model wrote. */
interface Passage {
  /** Everything before the call. */
  text: string;
  /** The call from its tag onwards, or nothing. */
  call: string;
  tokens: number;
}

/**
 * Has the model write one reply: text, then at most one call. Prose is sampled freely, which is faster, and once the
 * model begins a call it writes that part again under the grammar.
 */
export async function writeReply(engine: Engine, request: ModelRequest): Promise<Omit<Reply, 'model'>> {
  const { prompt, messages, outputSchema, signal } = request;
  const { callTag, readsResults } = engine.format;
  const input = engine.tokenise(prompt, messages);
  const room = outputRoom(engine, input.length, request);
  const fixed = engine.tokenise(prompt, []).findIndex((token, at) => token !== input[at]);
  const usage = {
    inputTokens: input.length,
    outputTokens: 0,
    cachedTokens: await engine.read(input, signal, fixed),
    cost: 0,
  };

  let text = '';
  let call = '';
  /** Writes on from the text so far, in place of any call. */
  async function pass(grammar: string | undefined): Promise<void> {
    if (usage.outputTokens >= room) return;
    const start = text === '' ? input : engine.tokenise(prompt, messages, text);
    await engine.read(start, signal);
    const passage = await write(engine, start, room - usage.outputTokens, request, grammar);
    text += passage.text;
    call = passage.call;
    usage.outputTokens += passage.tokens;
  }

  // A model that never learnt to read results goes on calling tools for ever, so after a success it is made to answer.
  const last = messages.at(-1);
  const mustAnswer = !readsResults && last?.role === 'tool' && !last.failed;
  const usable = mustAnswer ? [] : prompt.tools;
  await pass(outputSchema && replyGrammar(callTag, usable, outputSchema));
  if (call && !outputSchema) await pass(usable.length > 0 ? replyGrammar(callTag, usable) : PROSE_GRAMMAR);

  const parsed = parseCall(call);
  const calls = parsed ? [{ id: `call_${messages.length}`, ...parsed }] : [];
  return { text, calls, ...(usage.outputTokens >= room && { cut: true }), usage };
}

function outputRoom(engine: Engine, inputTokens: number, { sampling }: ModelRequest): number {
  const free = engine.capacity - inputTokens;
  if (free >= LEAST_OUTPUT_TOKENS) return Math.min(free, sampling.maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS);
  throw new ReachError({
    code: 'context_overflow',
    message: `The conversation takes ${inputTokens} tokens, and the local model holds ${engine.capacity}.`,
    hint: 'Start a new thread, give the agent fewer tools, or use a model with a larger window.',
  });
}

/** Streams the text and keeps the call back. Without a grammar, it stops as soon as a call begins. */
async function write(
  engine: Engine,
  input: Token[],
  room: number,
  { prompt, sampling, signal, onText }: ModelRequest,
  grammar: string | undefined,
): Promise<Passage> {
  // A tokeniser may join the tag's last character to what follows, so the rest is the sign of a call.
  const sign = engine.format.callTag.slice(0, -1);
  let written = '';
  let shown = 0;
  let tokens = 0;
  let calling = false;
  const show = (end: number): void => {
    if (end > shown) onText(written.slice(shown, end));
    shown = end;
  };

  for await (const piece of engine.write(input, { sampling, grammar, signal })) {
    written += piece;
    tokens++;
    // A grammar allows a call only at the start; further on, the tag would be inside a JSON string.
    const mayCall = prompt.tools.length > 0 && !(grammar && shown > 0);
    show(mayCall ? callStart(sign, written, shown) : written.length);
    calling = written.startsWith(sign, shown);
    if (tokens >= room || (calling && !grammar)) break;
  }
  if (!calling) show(written.length);
  return { text: written.slice(0, shown), call: written.slice(shown), tokens };
}

/** Where a call begins or may be about to, or else the end of the text. */
function callStart(sign: string, text: string, from: number): number {
  for (let at = text.indexOf('<', from); at !== -1; at = text.indexOf('<', at + 1)) {
    if (sign.startsWith(text.slice(at, at + sign.length))) return at;
  }
  return text.length;
}

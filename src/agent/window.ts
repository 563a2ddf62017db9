import type { Message } from '../journal/message.js';
import { estimateInputTokens, estimateMessageTokens } from '../models/tokens.js';
import type { Agent } from './agent.js';
import type { Transcript } from './transcript.js';

/** Assumed for a model that does not say. If it is less, the provider's refusal makes room just as well. */
const USUAL_WINDOW = 128_000;

const SMALL_WINDOW = 32_768;

/** An agent's window divided up, in tokens. */
interface Window {
  /** A request above this is compacted. */
  full: number;
  /** For the summary and the turns that a compaction keeps. */
  history: number;
  /** For the results of one step's calls. */
  results: number;
}

/** Where a compaction cuts. */
export interface Cut {
  /** The position of the first message that stays. */
  at: number;
  /** The most that the summary may take, and the most that the summariser may be sent. */
  summaryTokens: number;
  sourceTokens: number;
}

/** A small window is the sign of a small model, which needs more help than a large one. */
export function hasSmallWindow(agent: Agent): boolean {
  return windowSize(agent) <= SMALL_WINDOW;
}

function windowSize({ context, model }: Agent): number {
  return context.window ?? model.contextWindow ?? USUAL_WINDOW;
}

/** Divides the window. A prompt that outgrows its share takes the excess from the others in proportion. */
export function windowOf(agent: Agent, most: number = Number.POSITIVE_INFINITY): Window {
  const { compactAt, shares } = agent.context;
  const size = Math.min(windowSize(agent), most);
  const prompt = Math.max(estimateInputTokens(agent.prompt, []), size * shares.instructions);
  const scale = Math.max(size - prompt, size * shares.reply) / (1 - shares.instructions);
  return {
    full: prompt + scale * (Math.min(compactAt, 1 - shares.reply) - shares.instructions),
    history: scale * shares.history,
    results: scale * shares.results,
  };
}

/** Where to cut before the next request, if it needs cutting and that would help. `overflows` counts refusals of it. */
export function whereToCut(agent: Agent, transcript: Transcript, overflows: number): Cut | undefined {
  const tokens = requestTokens(agent, transcript);
  // A provider that refuses the request has shown that its window is smaller than the request, whatever we were told.
  const { full, history, results } = windowOf(agent, overflows > 0 ? tokens / overflows : undefined);
  if (tokens <= full && overflows === 0) return undefined;

  const { messages } = transcript;
  const summaryTokens = history / 3;
  const at = startOfTail(messages, history - summaryTokens);
  const freed = sumOf(messages.slice(1, at));
  const worthIt = freed > summaryTokens || (at > 0 && sumOf(messages.slice(0, 1)) > results);
  return worthIt ? { at, summaryTokens, sourceTokens: results } : undefined;
}

/** Starts from what the provider last reported, and estimates only what has been added since. */
function requestTokens({ prompt }: Agent, { messages, measuredAt }: Transcript): number {
  const estimate = estimateInputTokens(prompt, messages);
  const measured = measuredAt === undefined ? undefined : messages[measuredAt];
  if (measuredAt === undefined || measured?.role !== 'assistant') return estimate;

  const { inputTokens, outputTokens } = measured.reply.usage;
  const reported = inputTokens + outputTokens + sumOf(messages.slice(measuredAt + 1));
  // A server that silently drops input reports only what it kept.
  return reported < estimate / 2 ? estimate : reported;
}

/** The longest tail within `tokens`, never parting a reply from its results, and never less than the last of those. */
function startOfTail(messages: readonly Message[], tokens: number): number {
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  let start = messages[lastReply + 1]?.role === 'tool' ? lastReply : lastReply + 1;
  let used = sumOf(messages.slice(start));
  for (let at = start - 1; at > 0; at--) {
    const message = messages[at] as Message;
    used += estimateMessageTokens(message);
    if (used > tokens) break;
    if (message.role !== 'tool') start = at;
  }
  return start;
}

function sumOf(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + estimateMessageTokens(message), 0);
}

import type { Message } from '../journal/message.js';
import type { Prompt } from './model.js';

const ASCII_PER_TOKEN = 3.6;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_IMAGE = 1000;

const promptTokens = new WeakMap<Prompt, number>();

/**
 * Roughly how many tokens a text takes, erring high: one for each Chinese, Japanese or Korean character.
 * Those take three bytes in UTF-8, so the byte length counts them without a pass in JavaScript.
 */
export function estimateTokens(text: string): number {
  const wide = (Buffer.byteLength(text) - text.length) / 2;
  return Math.ceil(wide + (text.length - wide) / ASCII_PER_TOKEN);
}

/** Roughly how many tokens a message takes, with its calls, reasoning and images. */
export function estimateMessageTokens(message: Message): number {
  if (message.role !== 'assistant') {
    return TOKENS_PER_MESSAGE + estimateTokens(message.text) + TOKENS_PER_IMAGE * (message.images?.length ?? 0);
  }
  const { text, reasoning = '', calls } = message.reply;
  let tokens = TOKENS_PER_MESSAGE + estimateTokens(text) + estimateTokens(reasoning);
  for (const call of calls) tokens += TOKENS_PER_MESSAGE + estimateTokens(call.name) + estimateTokens(call.arguments);
  return tokens;
}

/** Roughly how many tokens a request takes, with its tool schemas. */
export function estimateInputTokens(prompt: Prompt, messages: readonly Message[]): number {
  let tokens = promptTokens.get(prompt);
  if (tokens === undefined) {
    tokens = estimateTokens(prompt.system) + estimateTokens(JSON.stringify(prompt.tools));
    promptTokens.set(prompt, tokens);
  }
  for (const message of messages) tokens += estimateMessageTokens(message);
  return tokens;
}

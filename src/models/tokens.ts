import type { Message } from '../journal/message.js';
import type { Prompt } from './model.js';

/** In hundredths of a token. */
const ASCII_WEIGHTS = Uint8Array.from({ length: 128 }, (_, code) => {
  if (code === 32) return 10;
  return /[a-z]/i.test(String.fromCharCode(code)) ? 23 : 70;
});
const FIRST_CJK = 0x2e80;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_IMAGE = 1000;

const promptTokens = new WeakMap<Prompt, number>();
/** Every turn weighs the whole conversation, so each message is read only once. */
const messageTokens = new WeakMap<Message, number>();

/**
 * Roughly how many tokens a text takes: one for each Chinese, Japanese or Korean character, one for about four
 * characters of English, and more for figures and punctuation, which fill tool results.
 */
export function estimateTokens(text: string): number {
  let hundredths = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < 128) hundredths += ASCII_WEIGHTS[code] ?? 0;
    else hundredths += code < FIRST_CJK ? 50 : 100;
  }
  return Math.ceil(hundredths / 100);
}

/** Roughly how many tokens a message takes, with its calls, reasoning and images. */
export function estimateMessageTokens(message: Message): number {
  let tokens = messageTokens.get(message);
  if (tokens === undefined) {
    tokens = weigh(message);
    messageTokens.set(message, tokens);
  }
  return tokens;
}

function weigh(message: Message): number {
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

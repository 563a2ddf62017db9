import { estimateTokens } from '../base/tokens.js';
import type { Message } from '../journal/message.js';
import type { Prompt } from './model.js';

const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_IMAGE = 1000;

const promptTokens = new WeakMap<Prompt, number>();
/** Every turn weighs the whole conversation, so each message is read only once. */
const messageTokens = new WeakMap<Message, number>();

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

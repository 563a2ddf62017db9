import type { Reply } from '../../journal/message.js';
import { ModelFailure } from '../failure.js';
import type { Prompt } from '../model.js';
import { isEmptyReply } from './history.js';

const CALL_MARKUP = new RegExp(
  [
    /<tool_call>\s*(\{|<function=|[\w.-]+\s*<(arg_key|\/tool_call)>)/, // Qwen, Hermes, GLM
    /<function=[\w.-]+>/, // Qwen Coder, Llama
    /<[|｜\s]{1,4}DSML[|｜\s]{1,4}invoke/, // DeepSeek
    /<[|｜]tool[_▁]call[_▁]begin[|｜]>/, // Kimi, DeepSeek
    /<minimax:tool_call>\s*<invoke/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const CODE = /```[\s\S]*?(```|$)|~~~[\s\S]*?(~~~|$)|`[^`\n]*`/g;
const CLOSES_CALL = /<\/[^<>]{0,20}(tool_calls?|function(_calls)?|invoke)>$/;

/** Throws for a reply that must not pass as an answer: one with nothing in it, or with a call written as text. */
export function checkReply(reply: Reply, prompt: Prompt): void {
  if (reply.calls.length > 0) return;
  if (prompt.tools.length > 0 && leaksCall(reply)) {
    throw new ModelFailure('model_call_leaked', `${reply.model} wrote a tool call as text, so nothing was run.`);
  }
  if (!isEmptyReply(reply)) return;
  throw reply.cut
    ? new ModelFailure('model_reply_cut', `${reply.model} reached its output cap before it began to answer.`)
    : new ModelFailure('model_reply_empty', `${reply.model} replied with neither text nor a tool call.`);
}

function leaksCall({ text, reasoning = '' }: Reply): boolean {
  // Reasoning may well weigh up a call; it was meant to be made only if the reasoning ends with it.
  return hasMarkup(text) || (CLOSES_CALL.test(reasoning.trimEnd().slice(-50)) && hasMarkup(reasoning));
}

function hasMarkup(text: string): boolean {
  return text.includes('<') && CALL_MARKUP.test(text.replace(CODE, ''));
}

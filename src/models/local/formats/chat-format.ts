import type { LlamaText } from 'node-llama-cpp';
import type { Message, ToolCall } from '../../../journal/message.js';
import type { Prompt, ToolSpec } from '../../model.js';

/** How one family of models was taught to see tools, calls and results. */
export interface ChatFormat {
  /** What the model writes to begin a call. */
  readonly callTag: string;
  /** Whether the model was trained to read a tool's result. */
  readonly readsResults: boolean;
  /** A conversation and the opening of the next reply. No text in them can end a turn or begin one. */
  write(prompt: Prompt, messages: readonly Message[], opening: string): LlamaText;
}

const IMAGE_NOTICE = '[An image was attached, but you cannot see images.]';

/** What a user or a tool said, for a model that has no eyes. */
export function saidText({ text, images }: Exclude<Message, { role: 'assistant' }>): string {
  return images?.length ? `${text}\n${IMAGE_NOTICE}` : text;
}

/** A tool as every family lists it. */
export function toolJson(tool: ToolSpec): string {
  return JSON.stringify({ type: 'function', function: tool });
}

/** A call as every family writes it. */
export function callJson(call: ToolCall): string {
  return `{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments}}`;
}

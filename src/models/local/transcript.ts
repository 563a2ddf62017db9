import type { ChatHistoryItem } from 'node-llama-cpp';
import type { Message, ToolCall } from '../../journal/message.js';
import type { Prompt } from '../model.js';
import { CALL_TAG } from './grammar.js';

// Tools, calls and results are written in the tags that Qwen, SmolLM and Hermes models were trained on.
const TOOL_INSTRUCTIONS = `To call a tool, reply with only:
${CALL_TAG}
{"name": "tool_name", "arguments": {"argument": "value"}}
</tool_call>
Call a tool whenever the request needs one. If none is needed, answer in plain text.`;

/** Without this, a model that learnt only to make calls repeats its call or copies the result out. */
const AFTER_RESULT = 'That step is done. Now reply to me in a sentence.';
const AFTER_FAILURE = 'Correct the call and make it again, or tell me in a sentence what went wrong.';

const IMAGE_NOTICE = '[An image was attached, but you cannot see images.]';

/** A conversation as plain turns that any chat format can hold. */
export function transcript(prompt: Prompt, messages: readonly Message[], readsResults: boolean): ChatHistoryItem[] {
  return [{ type: 'system', text: systemText(prompt) }, ...messages.map((message) => turn(message, readsResults))];
}

/** Reads a call that was written under the grammar. It may have been cut off anywhere. */
export function parseCall(text: string): Omit<ToolCall, 'id'> | undefined {
  const [, name, rest] = /\{"name": ("(?:[^"\\]|\\.)*"), "arguments": (.*)/s.exec(text) ?? [];
  if (name === undefined || rest === undefined) return undefined;
  return { name: JSON.parse(name), arguments: rest.replace(/\}$/, '').trimEnd() };
}

function systemText({ system, tools }: Prompt): string {
  if (tools.length === 0) return system;
  const list = tools.map(({ cue, ...tool }) => JSON.stringify({ type: 'function', function: tool }, withoutNoise));
  return `${system}\n\n# Tools\n\nYou have access to the following tools:\n<tools>\n${list.join('\n')}\n</tools>\n\n${TOOL_INSTRUCTIONS}`;
}

/** Leaves out what schema libraries add and no model needs. On a processor, each line of it costs a second to read. */
function withoutNoise(key: string, value: unknown): unknown {
  const isNoise =
    key === '$schema' || (key === 'additionalProperties' && value === false) || (key === 'minLength' && value === 1);
  return isNoise ? undefined : value;
}

function turn(message: Message, readsResults: boolean): ChatHistoryItem {
  if (message.role === 'assistant') {
    const { text, calls } = message.reply;
    return { type: 'model', response: [text + calls.map(callText).join('\n')] };
  }
  const text = message.images?.length ? `${message.text}\n${IMAGE_NOTICE}` : message.text;
  if (message.role === 'user') return { type: 'user', text };
  if (readsResults) return { type: 'user', text: `<tool_response>\n${text}\n</tool_response>` };
  return {
    type: 'user',
    text: `${message.call.name} returned:\n${text}\n\n${message.failed ? AFTER_FAILURE : AFTER_RESULT}`,
  };
}

function callText(call: ToolCall): string {
  return `${CALL_TAG}\n{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments}}\n</tool_call>`;
}

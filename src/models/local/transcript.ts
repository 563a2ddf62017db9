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

const IMAGE_NOTICE = '[An image was attached, but you cannot see images.]';

/** A conversation as plain turns that any chat format can hold, ending in a reply that begins with `opening`. */
export function transcript(prompt: Prompt, messages: readonly Message[], opening: string): ChatHistoryItem[] {
  return [{ type: 'system', text: systemText(prompt) }, ...messages.map(turn), { type: 'model', response: [opening] }];
}

/** Reads a call that was written under the grammar. It may have been cut off anywhere. */
export function parseCall(text: string, id: string): ToolCall | undefined {
  const [, name, rest] = /\{"name": ("(?:[^"\\]|\\.)*"), "arguments": (.*)/s.exec(text) ?? [];
  if (name === undefined || rest === undefined) return undefined;
  return { id, name: JSON.parse(name), arguments: rest.replace(/\}$/, '').trimEnd() };
}

function systemText({ system, tools }: Prompt): string {
  if (tools.length === 0) return system;
  const list = tools.map(({ name, description, parameters: { $schema, additionalProperties, ...parameters } }) =>
    JSON.stringify({ type: 'function', function: { name, description, parameters } }),
  );
  return `${system}\n\n# Tools\n\nYou have access to the following tools:\n<tools>\n${list.join('\n')}\n</tools>\n\n${TOOL_INSTRUCTIONS}`;
}

function turn(message: Message): ChatHistoryItem {
  if (message.role === 'assistant') {
    const { text, calls } = message.reply;
    return { type: 'model', response: [text + calls.map(callText).join('\n')] };
  }
  const text = message.images?.length ? `${message.text}\n${IMAGE_NOTICE}` : message.text;
  return { type: 'user', text: message.role === 'tool' ? `<tool_response>\n${text}\n</tool_response>` : text };
}

function callText(call: ToolCall): string {
  return `${CALL_TAG}\n{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments}}\n</tool_call>`;
}

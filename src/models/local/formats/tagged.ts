import type { ChatHistoryItem, LlamaModel, LlamaText } from 'node-llama-cpp';
import type { Message } from '../../../journal/message.js';
import type { Prompt } from '../../model.js';
import type { LocalRuntime } from '../runtime.js';
import { type ChatFormat, callJson, saidText, toolJson } from './chat-format.js';

const CALL_TAG = '<tool_call>';
const TOOL_INSTRUCTIONS = `To call a tool, reply with only:
${CALL_TAG}
{"name": "tool_name", "arguments": {"argument": "value"}}
</tool_call>
Call a tool whenever the request needs one. If none is needed, answer in plain text.`;

/** Without this, a model that learnt only to make calls repeats its call or copies the result out. */
const AFTER_RESULT = 'That step is done. Now reply to me in a sentence.';
const AFTER_FAILURE = 'Correct the call and make it again, or tell me in a sentence what went wrong.';

/** The tags that Qwen, SmolLM and Hermes models were trained on, in plain turns that any chat template can hold. */
export function taggedFormat({ library }: LocalRuntime, model: LlamaModel, template: string): ChatFormat {
  const readsResults = template.includes('<tool_response>');
  // Thinking aloud takes minutes a turn on a laptop's processor.
  const wrapper = library.resolveChatWrapper(model, { customWrapperSettings: { qwen: { thoughts: 'discourage' } } });

  function write(prompt: Prompt, messages: readonly Message[], opening: string): LlamaText {
    const chatHistory: ChatHistoryItem[] = [
      { type: 'system', text: systemText(prompt) },
      ...messages.map((message) => turn(message, readsResults)),
      { type: 'model', response: [opening] },
    ];
    return wrapper.generateContextState({ chatHistory }).contextText;
  }

  return { callTag: CALL_TAG, readsResults, write };
}

function systemText({ system, tools }: Prompt): string {
  if (tools.length === 0) return system;
  const list = tools.map(toolJson).join('\n');
  return `${system}\n\n# Tools\n\nYou have access to the following tools:\n<tools>\n${list}\n</tools>\n\n${TOOL_INSTRUCTIONS}`;
}

function turn(message: Message, readsResults: boolean): ChatHistoryItem {
  if (message.role === 'assistant') {
    const { text, calls } = message.reply;
    const written = calls.map((call) => `${CALL_TAG}\n${callJson(call)}\n</tool_call>`);
    return { type: 'model', response: [text + written.join('\n')] };
  }
  const text = saidText(message);
  if (message.role === 'user') return { type: 'user', text };
  if (readsResults) return { type: 'user', text: `<tool_response>\n${text}\n</tool_response>` };
  const next = message.failed ? AFTER_FAILURE : AFTER_RESULT;
  return { type: 'user', text: `${message.call.name} returned:\n${text}\n\n${next}` };
}

import type { LlamaText } from 'node-llama-cpp';
import type { Message } from '../../../journal/message.js';
import type { Prompt } from '../../model.js';
import type { LocalRuntime } from '../runtime.js';
import { type ChatFormat, callJson, saidText, toolJson } from './chat-format.js';

const CALL_TAG = '<|tool_call|>';
const CALL_INSTRUCTIONS = [' To use a tool, reply with only ', ' and then a JSON list of calls.'] as const;

/** Whether a chat template is that of IBM's Granite 3, in which tools and results have roles of their own. */
export function isGranite(template: string): boolean {
  return template.includes('<|start_of_role|>available_tools');
}

/** The format of Granite 3. Its own template has no place for an earlier call, so the turns are written here. */
export function graniteFormat({ library }: LocalRuntime): ChatFormat {
  const { LlamaText: join, SpecialTokensText } = library;
  const callTag = new SpecialTokensText(CALL_TAG);
  const start = (role: string): LlamaText => join(new SpecialTokensText(`<|start_of_role|>${role}<|end_of_role|>`));
  const turn = (role: string, text: LlamaText | string): LlamaText =>
    join(start(role), text, new SpecialTokensText('<|end_of_text|>\n'));

  function promptTurns({ system, tools }: Prompt): LlamaText {
    if (tools.length === 0) return turn('system', system);
    const [before, after] = CALL_INSTRUCTIONS;
    return join(
      turn('system', join(system, before, callTag, after)),
      turn('available_tools', `[${tools.map(toolJson)}]`),
    );
  }

  function messageTurn(message: Message): LlamaText {
    if (message.role !== 'assistant') return turn(message.role, saidText(message));
    const { text, calls } = message.reply;
    return turn('assistant', calls.length > 0 ? join(text, callTag, `[${calls.map(callJson)}]`) : text);
  }

  return {
    callTag: CALL_TAG,
    readsResults: true,
    write: (prompt, messages, opening) =>
      join(promptTurns(prompt), messages.map(messageTurn), start('assistant'), opening),
  };
}

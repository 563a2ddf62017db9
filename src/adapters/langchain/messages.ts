import { AIMessage, type BaseMessage, ToolMessage } from '@langchain/core/messages';
import { isJsonObject, parseJson } from '../../base/json.js';
import type { Image, Message, Reply, ToolCall } from '../../index.js';

/** LangChain's messages as ours. `replies` has what our model said, by message id, so that signed reasoning goes back. */
export function conversationOf(
  given: BaseMessage[],
  replies: ReadonlyMap<string | undefined, Reply>,
): { system: string; messages: Message[] } {
  const system = given.filter(({ type }) => type === 'system').map(({ text }) => text);
  const messages = given.flatMap((message, at): Message[] => {
    if (message.type === 'system' || message.type === 'tool') return [];
    if (!AIMessage.isInstance(message)) return [{ role: 'user', text: message.text, images: imagesOf(message) }];
    const reply = replyOf(message, replies.get(message.id));
    return [{ role: 'assistant', reply }, ...reply.calls.map((call) => resultOf(call, given, at))];
  });
  return { system: system.join('\n\n'), messages };
}

/** Our model's reply as LangChain's message. */
export function messageOf(id: string, { text, calls, usage, model, cut }: Reply): AIMessage {
  const parsed = calls.map((call, at) => {
    const isCut = cut && at === calls.length - 1;
    return { call, args: isCut ? undefined : parseJson(call.arguments || '{}') };
  });
  const { inputTokens, outputTokens } = usage;
  return new AIMessage({
    id,
    content: text,
    tool_calls: parsed.flatMap(({ call, args }) =>
      isJsonObject(args) ? [{ type: 'tool_call' as const, id: call.id, name: call.name, args }] : [],
    ),
    invalid_tool_calls: parsed.flatMap(({ call, args }) =>
      isJsonObject(args) ? [] : [{ id: call.id, name: call.name, args: call.arguments, error: 'Malformed arguments.' }],
    ),
    usage_metadata: {
      input_tokens: inputTokens,
      output_tokens: outputTokens,
      total_tokens: inputTokens + outputTokens,
    },
    response_metadata: { model_name: model },
  });
}

/** The images in a message, if it has any. */
export function imagesOf({ content }: BaseMessage): Image[] | undefined {
  const images = (typeof content === 'string' ? [] : content).flatMap((block): Image[] => {
    const { type, image_url: given, url, data, mimeType, mime_type } = block as Record<string, unknown>;
    if (type === 'image_url') return [{ url: typeof given === 'string' ? given : (given as Image).url }];
    return type === 'image' ? [{ url: String(url ?? `data:${mimeType ?? mime_type};base64,${data}`) }] : [];
  });
  return images.length > 0 ? images : undefined;
}

/** The chain may have changed a message, so its text and calls are always the message's own. */
function replyOf({ text, tool_calls = [] }: AIMessage, original: Reply | undefined): Reply {
  const calls = tool_calls.map(({ id = '', name, args }) => ({ id, name, arguments: JSON.stringify(args) }));
  // Usage is left out because a replay has none, and a request must be the same there.
  return { model: 'langchain/message', ...original, text, calls, usage: { inputTokens: 0, outputTokens: 0 } };
}

/** A provider wants a result for each call, in the calls' order. */
function resultOf(call: ToolCall, given: BaseMessage[], from: number): Message {
  for (let at = from + 1; at < given.length && given[at]?.type !== 'ai'; at++) {
    const message = given[at];
    if (!ToolMessage.isInstance(message) || message.tool_call_id !== call.id) continue;
    return { role: 'tool', call, text: message.text, failed: message.status === 'error' };
  }
  return { role: 'tool', call, text: 'The call was not made.', failed: true };
}

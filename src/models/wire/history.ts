import { isJsonObject, parseJson } from '../../base/json.js';
import type { Image, Message, Reply, ToolCall } from '../../journal/message.js';
import type { Settings } from '../settings.js';

/** Stands in for a text that is empty, which several providers refuse. */
const EMPTY_TEXT = '(empty)';

/** Stands in for an image, so that the model says it cannot see it instead of guessing. */
const IMAGE_LEFT_OUT = '\n[An image was left out here, because this model cannot view images.]';

const STALE_REASONING =
  /invalid.{0,12}signature|signature.{0,20}(invalid|not valid|required)|corrupted thought signature|bound to a different conversation|thinking.{0,60}cannot be modified|encrypted.content|'rs_\w+'/i;

/**
 * The id to send for call number `position` of the reply at `index` in the history. A model gets its own ids back
 * untouched. Another's are replaced by nine letters and digits, which suits every provider and cannot collide.
 */
export function wireCallId(model: string, reply: Reply, index: number, position: number): string {
  const own = reply.model === model && reply.calls[position]?.id;
  return own || `c${index.toString(36).padStart(5, '0')}${position.toString(36).padStart(3, '0')}`;
}

/** What a user turn says and shows. */
export interface UserContent {
  text: string;
  images?: readonly Image[] | undefined;
}

/** A user turn as a model can take it. Its text is empty only if it has images. */
export function userContent(
  { text, images = [] }: UserContent,
  settings: Settings,
): { text: string; images: readonly Image[] } {
  const words = text.trim() ? text : '';
  if (images.length > 0 && settings.images !== false) return { text: words, images };
  return { text: words + IMAGE_LEFT_OUT.repeat(images.length) || EMPTY_TEXT, images: [] };
}

/**
 * How to send the tool result at `index` in the history. Few providers take images in a result, and nothing may come
 * between results, so the last of a batch has a `followUp`: a user turn with the images of them all.
 */
export function placeResult(
  model: string,
  result: Message & { role: 'tool' },
  history: readonly Message[],
  index: number,
): { id: string; text: string; followUp?: UserContent } {
  let first = index;
  while (history[first - 1]?.role === 'tool') first--;
  const caller = history[first - 1];
  const id = caller?.role === 'assistant' ? wireCallId(model, caller.reply, first - 1, index - first) : result.call.id;
  const text = result.text.trim() ? result.text : EMPTY_TEXT;
  if (history[index + 1]?.role === 'tool') return { id, text };

  const images = history.slice(first, index + 1).flatMap((each) => (each.role === 'tool' && each.images) || []);
  if (images.length === 0) return { id, text };
  return {
    id,
    text,
    followUp: { text: 'These images are part of the tool results above, not from the user.', images },
  };
}

/** A call's arguments as a JSON object. Servers parse them again on every later turn, and fail on anything else. */
export function replayableArguments(call: ToolCall): string {
  const value = parseJson(call.arguments);
  if (isJsonObject(value)) return call.arguments;
  return typeof value === 'string' && isJsonObject(parseJson(value)) ? value : '{}';
}

/** Whether a reply has nothing that a provider would accept as a turn. */
export function isEmptyReply(reply: Reply): boolean {
  return reply.calls.length === 0 && reply.text.trim() === '';
}

/** Whether a provider's message says that signed or encrypted reasoning in the history no longer holds. */
export function rejectsSignedReasoning(message: string): boolean {
  return STALE_REASONING.test(message);
}

/** Records in a reply that it was made without any earlier signed reasoning, so later requests leave that out too. */
export function markFresh(reply: Reply): Reply {
  return { ...reply, replay: { ...(isJsonObject(reply.replay) ? reply.replay : {}), fresh: true } };
}

/** The index from which a model's signed reasoning is still good. */
export function signedFrom(model: string, messages: readonly Message[]): number {
  return messages.findLastIndex((message) => {
    if (message.role !== 'assistant') return false;
    const { reply } = message;
    return isJsonObject(reply.replay) && reply.replay.fresh === true && reply.model === model;
  });
}

/** A JSON replacer or reviver that mends lone surrogates, for which providers refuse a whole request. */
export function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed() : value;
}

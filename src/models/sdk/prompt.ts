import type { LanguageModelV4FilePart, LanguageModelV4Message } from '@ai-sdk/provider';
import { isJsonObject } from '../../base/json.js';
import type { Image, Reply } from '../../journal/message.js';
import type { ModelRequest } from '../model.js';
import type { Settings } from '../settings.js';
import {
  isEmptyReply,
  placeResult,
  replayableArguments,
  signedFrom,
  type UserContent,
  userContent,
  wellFormed,
  wireCallId,
} from '../wire/history.js';
import { aliasOf } from '../wire/tools.js';
import type { SdkReplay, StoredPart } from './reply-reader.js';

type AssistantPart = Extract<LanguageModelV4Message, { role: 'assistant' }>['content'][number];

/** Claude caches only up to a marked message. Other packages ignore the mark, and cache unasked. */
const CACHE_UP_TO_HERE = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** A request's conversation as an AI SDK prompt. With `fresh`, it has no signed reasoning at all. */
export function sdkPrompt(
  { prompt, messages }: ModelRequest,
  settings: Settings,
  { fresh, isV4 }: { fresh: boolean; isV4: boolean },
): LanguageModelV4Message[] {
  const firstSigned = fresh ? messages.length : signedFrom(settings.id, messages);
  const user = (message: UserContent): LanguageModelV4Message => {
    const { text, images } = userContent(message, settings);
    const words = text ? [{ type: 'text', text: text.toWellFormed() } as const] : [];
    return { role: 'user', content: [...words, ...images.map((image) => filePart(image, isV4))] };
  };
  const turns: LanguageModelV4Message[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === 'user') turns.push(user(message));
    if (message.role === 'assistant' && !isEmptyReply(message.reply)) {
      turns.push({
        role: 'assistant',
        content: assistantParts(settings.id, message.reply, index, index >= firstSigned),
      });
    }
    if (message.role !== 'tool') continue;

    const { id, text, followUp } = placeResult(settings.id, message, messages, index);
    const output = { type: message.failed ? 'error-text' : 'text', value: text.toWellFormed() } as const;
    const part = { type: 'tool-result', toolCallId: id, toolName: aliasOf(message.call.name), output } as const;
    // Gemini wants all of a batch's results in one turn.
    const previous = turns.at(-1);
    if (previous?.role === 'tool') previous.content.push(part);
    else turns.push({ role: 'tool', content: [part] });
    if (followUp) turns.push(user(followUp));
  }

  const last = turns.at(-1);
  if (last) last.providerOptions = CACHE_UP_TO_HERE;
  if (!prompt.system) return turns;
  return [{ role: 'system', content: prompt.system.toWellFormed(), providerOptions: CACHE_UP_TO_HERE }, ...turns];
}

function assistantParts(model: string, reply: Reply, index: number, signed: boolean): AssistantPart[] {
  const replay = signed && reply.model === model && isJsonObject(reply.replay) ? (reply.replay as SdkReplay) : {};
  const parts: StoredPart[] = replay.parts ?? [{ type: 'text' }, ...reply.calls.map(() => ({ type: 'call' as const }))];
  let offset = 0;
  let position = 0;
  return parts.flatMap((part): AssistantPart[] => {
    const providerOptions = part.metadata;
    if (part.type === 'reasoning') return [{ type: 'reasoning', text: part.text, providerOptions }];
    if (part.type === 'text') {
      const text = reply.text.slice(offset, part.end).toWellFormed();
      offset = part.end ?? reply.text.length;
      return text.trim() ? [{ type: 'text', text, providerOptions }] : [];
    }
    const call = reply.calls[position];
    if (!call) return [];
    const toolCallId = wireCallId(model, reply, index, position++);
    const input = JSON.parse(replayableArguments(call), wellFormed);
    return [{ type: 'tool-call', toolCallId, toolName: aliasOf(call.name), input, providerOptions }];
  });
}

function filePart({ url }: Image, isV4: boolean): LanguageModelV4FilePart {
  const inline = /^data:([^;,]+)[^,]*,/.exec(url);
  const data = inline ? url.slice(inline[0].length) : new URL(url);
  const tagged = typeof data === 'string' ? ({ type: 'data', data } as const) : ({ type: 'url', url: data } as const);
  return { type: 'file', mediaType: inline?.[1] ?? 'image/*', data: isV4 ? tagged : (data as never) };
}

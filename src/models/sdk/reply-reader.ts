import type { LanguageModelV4StreamPart, LanguageModelV4Usage, SharedV4ProviderMetadata } from '@ai-sdk/provider';
import { isJsonObject, toJson } from '../../base/json.js';
import type { Reply, ToolCall } from '../../journal/message.js';
import { ModelFailure } from '../failure.js';
import { type Attempt, CALL_WEIGHT, type WireUsage } from '../wire/attempt.js';
import { brokenOff, endedAtCap } from '../wire/ending.js';

type Finish = Extract<LanguageModelV4StreamPart, { type: 'finish' }>;

/** One block of a reply. Its text or call is in the reply itself: a text block runs up to `end`, or to the end. */
export type StoredPart = { metadata?: SharedV4ProviderMetadata } & (
  | { type: 'reasoning'; text: string }
  | { type: 'text'; end?: number }
  | { type: 'call' }
);

/** What an AI SDK model needs back with a reply: its blocks in order, with their signatures. This is stored. */
export type SdkReplay = { parts?: StoredPart[] };

interface Block {
  type: StoredPart['type'];
  id: string;
  name: string;
  text: string;
  metadata?: SharedV4ProviderMetadata;
}

/** Folds the stream parts of an AI SDK model into a reply. */
export class ReplyReader {
  readonly #model: string;
  readonly #attempt: Attempt;
  readonly #blocks: Block[] = [];
  /** Blocks that have not ended, by type and id. An id may be used again afterwards. */
  readonly #open = new Map<string, Block>();
  #finish: Finish | undefined;

  constructor(model: string, attempt: Attempt) {
    this.#model = model;
    this.#attempt = attempt;
  }

  /** Whether the model has said that the reply is over. */
  get finished(): boolean {
    return this.#finish !== undefined;
  }

  /** Takes one part. Throws what an error part holds. */
  add(part: LanguageModelV4StreamPart): void {
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
        this.#extend('text', part);
        if (part.type === 'text-delta' && part.delta) this.#attempt.request.onText(part.delta);
        return;
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end':
        this.#extend('reasoning', part);
        return;
      case 'tool-input-start':
        if (!part.providerExecuted) this.#extend('call', part).name = part.toolName;
        return;
      case 'tool-input-delta':
        if (this.#open.has(`call ${part.id}`)) this.#extend('call', part);
        return;
      case 'tool-call':
        if (part.providerExecuted) return;
        Object.assign(this.#extend('call', { ...part, id: part.toolCallId }), {
          name: part.toolName,
          text: part.input,
        });
        return;
      case 'finish':
        this.#finish = part;
        return;
      case 'error':
        throw part.error;
    }
  }

  /** The whole reply. Throws if the stream did not end as a reply should. */
  reply(): Reply {
    const model = this.#model;
    const { usage, cut } = this.#ending();
    const joined = (type: Block['type']): string =>
      this.#blocks.map((block) => (block.type === type ? block.text : '')).join('');
    const calls = this.#blocks
      .filter(({ type }) => type === 'call')
      .map(({ id, name, text }): ToolCall => ({ id, name, arguments: text }));
    const reply: Reply = { model, text: joined('text'), calls, usage };
    if (cut) reply.cut = true;
    const reasoning = joined('reasoning');
    if (reasoning) reply.reasoning = reasoning;
    if (reasoning || this.#blocks.some(({ metadata }) => metadata)) reply.replay = toJson({ parts: this.#parts() });
    return reply;
  }

  #ending(): { usage: WireUsage; cut: boolean } {
    if (!this.#finish) throw brokenOff(this.#model);
    const { finishReason, usage, providerMetadata } = this.#finish;
    const feedback = providerMetadata?.google?.promptFeedback;
    if (isJsonObject(feedback) && feedback.blockReason && this.#blocks.length === 0) {
      throw new ModelFailure('content_rejected', `${this.#model} blocked the input as ${feedback.blockReason}.`);
    }
    const { unified, raw } = finishReason;
    // When a stream simply stopped, some packages say "other", with no reason of the provider's.
    if (unified === 'interrupted' || (unified === 'other' && !raw)) throw brokenOff(this.#model);
    const cut = endedAtCap(this.#model, raw ?? '') || endedAtCap(this.#model, unified);
    if (!cut && this.#open.values().some(({ type }) => type === 'call')) throw brokenOff(this.#model);
    return { usage: usageOf(usage), cut };
  }

  #extend(
    type: Block['type'],
    part: { type: string; id: string; delta?: string; providerMetadata?: SharedV4ProviderMetadata },
  ): Block {
    const key = `${type} ${part.id}`;
    let block = this.#open.get(key);
    if (!block) {
      block = { type, id: part.id, name: '', text: '' };
      this.#blocks.push(block);
      this.#open.set(key, block);
      if (type === 'call') this.#attempt.progressed(CALL_WEIGHT);
    }
    if (part.delta) this.#attempt.progressed(part.delta.length);
    block.text += part.delta ?? '';
    for (const [provider, values] of Object.entries(part.providerMetadata ?? {})) {
      const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
      block.metadata = {
        ...block.metadata,
        [provider]: { ...block.metadata?.[provider], ...Object.fromEntries(given) },
      };
    }
    if (part.type.endsWith('-end') || part.type === 'tool-call') this.#open.delete(key);
    return block;
  }

  #parts(): StoredPart[] {
    const lastText = this.#blocks.findLast(({ type }) => type === 'text');
    let end = 0;
    return this.#blocks.map((block) => {
      const { type, text, metadata } = block;
      if (type === 'reasoning') return { type, text, metadata };
      if (type === 'call' || block === lastText) return { type, metadata };
      end += text.length;
      return { type, end, metadata };
    });
  }
}

function usageOf({ inputTokens, outputTokens }: LanguageModelV4Usage): WireUsage {
  const usage: WireUsage = { inputTokens: inputTokens.total ?? 0, outputTokens: outputTokens.total ?? 0 };
  if (inputTokens.cacheRead) usage.cachedTokens = inputTokens.cacheRead;
  if (inputTokens.cacheWrite) usage.cacheWriteTokens = inputTokens.cacheWrite;
  if (outputTokens.reasoning) usage.reasoningTokens = outputTokens.reasoning;
  return usage;
}

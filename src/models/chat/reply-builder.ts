import { type JsonObject, parseJson } from '../../base/json.js';
import type { Reply, ToolCall } from '../../journal/message.js';
import type { Settings } from '../settings.js';
import type { Attempt, WireUsage } from '../wire/attempt.js';
import { classify } from '../wire/classify.js';
import { brokenOff, endedAtCap } from '../wire/ending.js';
import { CallAssembler } from './call-assembler.js';
import type { ChatReplay, Chunk, ChunkUsage, Delta } from './chunk.js';
import { ThinkSplitter } from './think-splitter.js';

/** Folds the chunks of a Chat Completions stream into a reply. Nothing is final until `finish`. */
export class ReplyBuilder {
  readonly #attempt: Attempt;
  readonly #settings: Settings;
  readonly #calls = new CallAssembler();
  readonly #think: ThinkSplitter;
  readonly #replay: ChatReplay = {};
  readonly #usage: WireUsage = { inputTokens: 0, outputTokens: 0 };
  #text = '';
  #reasoning = '';
  #reason = '';

  constructor(attempt: Attempt, settings: Settings) {
    this.#attempt = attempt;
    this.#settings = settings;
    this.#think = new ThinkSplitter(settings.startsInReasoning ?? false);
  }

  /** Takes one chunk. Throws if it reports an error. */
  add(chunk: Chunk): void {
    const choice = chunk.choices?.[0];
    if (chunk.error || choice?.error || chunk.base_resp?.status_code || chunk.object === 'error') {
      throw classify({ body: JSON.stringify(choice?.error ?? chunk) }, this.#settings);
    }
    const usage = chunk.usage ?? choice?.usage;
    if (usage) this.#addUsage(usage);
    if (choice?.finish_reason) this.#reason = choice.finish_reason;
    if (choice?.delta) {
      this.#addDelta(choice.delta);
    } else if (choice?.message && !this.#text && this.#calls.drafts.length === 0) {
      // A whole message counts only if it does not repeat what was streamed.
      const calls = choice.message.tool_calls?.map((call, index) => ({ ...call, index }));
      this.#addDelta({ ...choice.message, tool_calls: calls });
    }
  }

  /** The whole reply. `done` says whether the stream marked its own end. */
  finish(done: boolean): Reply {
    const model = this.#settings.id;
    const calls = this.#calls.calls();
    const atCap = endedAtCap(model, this.#reason);
    const signs = Number(done) + Number(this.#reason !== '');
    if (signs === 0 || (signs === 1 && !atCap && !calls.every(parses))) throw brokenOff(model);
    if (calls.some((call) => call.name === '')) throw brokenOff(model);

    this.#addText(this.#think.end());
    const reply: Reply = { model, text: this.#text, calls, usage: this.#usage };
    if (atCap || stopsShort(calls.at(-1))) reply.cut = true;
    if (!this.#reasoning && this.#think.reasoning) this.#replay.field = 'think';
    const reasoning = this.#reasoning || this.#think.reasoning;
    if (reasoning) reply.reasoning = reasoning;
    const { drafts } = this.#calls;
    if (drafts.some(({ extra }) => extra)) this.#replay.extras = drafts.map(({ extra }) => extra);
    if (this.#replay.field || this.#replay.details || this.#replay.extras) reply.replay = this.#replay;
    return reply;
  }

  #addDelta(delta: Delta): void {
    if (delta.reasoning_content || delta.reasoning || delta.reasoning_details) this.#addReasoning(delta);
    const given = delta.content || delta.refusal;
    if (given) {
      const content = typeof given === 'string' ? given : given.map((part) => part.text ?? '').join('');
      this.#attempt.progressed(content.length);
      this.#addText(this.#think.push(content));
    }
    for (const piece of delta.tool_calls ?? []) {
      const length = this.#calls.add(piece);
      if (length > 0) this.#attempt.progressed(length);
    }
  }

  #addText(text: string): void {
    if (!text) return;
    this.#text += text;
    this.#attempt.request.onText(text);
  }

  /** Some servers send the same reasoning in two or three fields, so only the first counts. */
  #addReasoning(delta: Delta): void {
    const details = delta.reasoning_details ?? [];
    const text = delta.reasoning_content || delta.reasoning || details.map(readable).join('');
    if (text && !delta.reasoning_content) this.#replay.field ??= delta.reasoning ? 'reasoning' : 'reasoning_details';
    if (text) this.#think.startsInReasoning = false;
    this.#reasoning += text;
    for (const detail of details) this.#addDetail(detail);
    if (text || details.length > 0) this.#attempt.progressed(text.length + details.length);
  }

  /** Pieces of one block share a type and an index, and its signature comes last. Encrypted blocks come whole. */
  #addDetail(piece: JsonObject): void {
    this.#replay.details ??= [];
    const last = this.#replay.details.at(-1);
    const continues = last && last.type === piece.type && last.index === piece.index && !last.signature;
    if (!continues || piece.type === 'reasoning.encrypted') {
      this.#replay.details.push(piece);
      return;
    }
    for (const [key, value] of Object.entries(piece)) {
      if (value) last[key] = key === 'text' || key === 'summary' ? `${last[key] ?? ''}${value}` : value;
    }
  }

  /** Counts are running totals, so the latest of each wins. */
  #addUsage(given: ChunkUsage): void {
    const usage = this.#usage;
    usage.inputTokens = count(given.prompt_tokens) || usage.inputTokens;
    // Gemini's completion count leaves out its thoughts, but its total has them.
    const beyondInput = count(given.total_tokens) - usage.inputTokens;
    usage.outputTokens = Math.max(count(given.completion_tokens), beyondInput) || usage.outputTokens;
    const input = given.prompt_tokens_details;
    const cached = count(input?.cached_tokens || given.prompt_cache_hit_tokens || given.cached_tokens);
    if (cached) usage.cachedTokens = cached;
    if (input?.cache_write_tokens) usage.cacheWriteTokens = count(input.cache_write_tokens);
    const reasoning = count(given.completion_tokens_details?.reasoning_tokens);
    if (reasoning) usage.reasoningTokens = reasoning;
    if (this.#settings.reportsCost && count(given.cost) > 0) usage.cost = count(given.cost);
  }
}

function count(value: unknown): number {
  return typeof value === 'number' && value > 0 ? value : 0;
}

function readable(detail: JsonObject): string {
  return String(detail.text ?? detail.summary ?? '');
}

function parses(call: ToolCall): boolean {
  return call.arguments.trim() === '' || parseJson(call.arguments) !== undefined;
}

/** vLLM reports a call that the cap cut off as an ordinary `tool_calls` ending. */
function stopsShort(call: ToolCall | undefined): boolean {
  const text = call?.arguments.trim() ?? '';
  return text.startsWith('{') && !text.endsWith('}');
}

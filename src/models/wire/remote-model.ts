import { warnOnce } from '../../base/warn.js';
import type { Reply } from '../../journal/message.js';
import { ModelFailure } from '../failure.js';
import type { Model, ModelRequest } from '../model.js';
import { findListing, type Listing } from '../prices.js';
import type { Settings } from '../settings.js';
import { estimateInputTokens, estimateMessageTokens } from '../tokens.js';
import { Attempt, type Wire } from './attempt.js';
import { markFresh, rejectsSignedReasoning } from './history.js';
import { Latency } from './latency.js';
import { lessonIn } from './lessons.js';
import { declaredName } from './tools.js';

const LEAST_OUTPUT_TOKENS = 1024;

/** How a model is spoken to. */
interface Dialect<Known> {
  settings: Known;
  wire: Wire;
}

/** How one request is sent. Each refusal may change it. */
interface Plan<Known> {
  dialect: Dialect<Known>;
  cap: number | undefined;
  fresh: boolean;
}

/** A model behind a wire. Where a refusal says how to mend the request, it sends it again; all else is for the route. */
export class RemoteModel<Known extends Settings = Settings> implements Model {
  readonly id: string;
  readonly #openWire: (settings: Known) => Wire;
  readonly #latency = new Latency();
  readonly #settings: Known;
  #dialect: Dialect<Known>;
  #listing: Listing | undefined;
  #lookup: Promise<Listing | undefined> | undefined;

  constructor(settings: Known, openWire: (settings: Known) => Wire) {
    this.id = settings.id;
    this.#settings = settings;
    this.#openWire = openWire;
    this.#dialect = { settings, wire: openWire(settings) };
  }

  /** The catalog's figure is known from the first reply on. */
  get contextWindow(): number | undefined {
    return this.#settings.contextWindow ?? this.#listing?.contextWindow;
  }

  async generate(request: ModelRequest): Promise<Reply> {
    const usual = this.#dialect;
    const plan = { dialect: usual, cap: this.#outputCap(request), fresh: false };
    const expectedMs = (): number => this.#latency.expectedMs(sizeOf(request), request.sampling);
    for (;;) {
      const attempt = new Attempt(withCap(request, plan.cap), this.#settings, expectedMs, plan.fresh);
      try {
        const reply = await attempt.run(plan.dialect.wire);
        if (plan.dialect !== usual) this.#adopt(plan.dialect);
        if (this.#settings.catalogId) {
          this.#lookup ??= findListing(this.#settings);
          this.#listing = await this.#lookup;
        }
        return this.#complete(reply, attempt);
      } catch (error) {
        if (!(error instanceof ModelFailure)) throw error;
        if (error.code === 'model_timeout') this.#latency.forget();
        if (attempt.firstContentMs !== undefined || !this.#mend(error, plan)) throw error;
      }
    }
  }

  #outputCap(request: ModelRequest): number | undefined {
    const { contextWindow, defaultOutputTokens } = this.#settings;
    const cap = request.sampling.maxOutputTokens ?? defaultOutputTokens;
    if (cap === undefined || contextWindow === undefined) return cap;
    return Math.min(cap, Math.max(contextWindow - sizeOf(request), LEAST_OUTPUT_TOKENS));
  }

  /** Says whether anything was changed. No change can be made for ever, so the sending ends. */
  #mend({ code, message }: ModelFailure, plan: Plan<Known>): boolean {
    if (code === 'context_overflow') {
      // The room kept for output counts against the window, and is cheaper to give up than history.
      if (plan.cap === undefined || plan.cap < 4 * LEAST_OUTPUT_TOKENS) return false;
      plan.cap = Math.floor(plan.cap / 4);
      return true;
    }
    if (!plan.fresh && rejectsSignedReasoning(message)) {
      plan.fresh = true;
      return true;
    }
    const lesson = lessonIn(message, plan.dialect.settings);
    if (!lesson) return false;
    const settings = { ...plan.dialect.settings, ...lesson };
    plan.dialect = { settings, wire: this.#openWire(settings) };
    return true;
  }

  /** A lesson is kept only once it has worked, since a refusal may merely have quoted the request. */
  #adopt(dialect: Dialect<Known>): void {
    this.#dialect = dialect;
    if (dialect.settings.images === this.#settings.images) return;
    warnOnce('images_left_out', `${this.id} takes no images, so it is told that they were left out.`);
  }

  #complete(reply: Reply, attempt: Attempt): Reply {
    const { prompt, sampling } = attempt.request;
    const { usage } = reply;
    for (const call of reply.calls) call.name = declaredName(call.name, prompt.tools);
    // A server's parser may close a call that the cap cut off, and report an ordinary ending.
    if (reply.calls.length > 0 && usage.outputTokens === sampling.maxOutputTokens) reply.cut = true;
    if (usage.inputTokens === 0 || usage.outputTokens === 0) {
      usage.inputTokens ||= sizeOf(attempt.request);
      usage.outputTokens ||= estimateMessageTokens({ role: 'assistant', reply });
      usage.estimated = true;
    }
    this.#checkTruncation(usage.inputTokens, attempt.request);
    const thought = Boolean(usage.reasoningTokens || reply.reasoning || reply.replay);
    this.#latency.record(usage.inputTokens, attempt.firstContentMs ?? 0, thought);

    const cost = usage.cost ?? this.#listing?.cost(usage);
    if (cost !== undefined) usage.cost = cost;
    return attempt.fresh ? markFresh(reply) : reply;
  }

  #checkTruncation(read: number, request: ModelRequest): void {
    const fix = this.#settings.truncationFix;
    if (!fix || sizeOf(request) < Math.max(2000, read * 1.8)) return;
    warnOnce(
      'input_truncated',
      `${this.id} seems to read only part of its input, losing instructions or history. ${fix}`,
    );
  }
}

function sizeOf({ prompt, messages }: ModelRequest): number {
  return estimateInputTokens(prompt, messages);
}

function withCap(request: ModelRequest, maxOutputTokens: number | undefined): ModelRequest {
  if (maxOutputTokens === request.sampling.maxOutputTokens) return request;
  return { ...request, sampling: { ...request.sampling, maxOutputTokens } };
}

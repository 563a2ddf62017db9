import type { Reply } from '../../journal/message.js';
import { ModelFailure } from '../failure.js';
import type { Model, ModelRequest } from '../model.js';
import type { Preset } from '../presets.js';
import { findListing, type Listing } from '../prices.js';
import type { Settings } from '../settings.js';
import { estimateInputTokens, estimateMessageTokens } from '../tokens.js';
import { warnOnce } from '../warn.js';
import { Attempt, type Wire } from './attempt.js';
import { markFresh, rejectsSignedReasoning } from './history.js';
import { Latency } from './latency.js';
import { lessonIn } from './lessons.js';
import { declaredName } from './tools.js';

const LEAST_OUTPUT_TOKENS = 1024;

/** The changes made so far to one request, each because the provider refused it without. */
interface Mends {
  cap: number | undefined;
  fresh: boolean;
}

/** A model behind a wire. Where a refusal says how to mend the request, it sends it again; all else is for the route. */
export class RemoteModel<Known extends Settings = Settings> implements Model {
  readonly id: string;
  readonly #openWire: (settings: Known) => Wire;
  readonly #latency = new Latency();
  #settings: Known;
  #wire: Wire;
  #listing: Listing | undefined;
  #lookup: Promise<Listing | undefined> | undefined;

  constructor(settings: Known, openWire: (settings: Known) => Wire) {
    this.id = settings.id;
    this.#settings = settings;
    this.#openWire = openWire;
    this.#wire = openWire(settings);
  }

  /** The catalog's figure is known from the first reply on. */
  get contextWindow(): number | undefined {
    return this.#settings.contextWindow ?? this.#listing?.contextWindow;
  }

  async generate(request: ModelRequest): Promise<Reply> {
    const inputTokens = estimateInputTokens(request.prompt, request.messages);
    const mends = { cap: this.#outputCap(request, inputTokens), fresh: false };
    for (;;) {
      const settings = this.#settings;
      const expectedMs = this.#latency.expectedMs(inputTokens, request.sampling);
      const attempt = new Attempt(withCap(request, mends.cap), settings, expectedMs, mends.fresh);
      try {
        const reply = await attempt.run(this.#wire);
        if (settings.catalogId) {
          this.#lookup ??= findListing(settings);
          this.#listing = await this.#lookup;
        }
        return this.#complete(reply, attempt, inputTokens);
      } catch (error) {
        if (!(error instanceof ModelFailure)) throw error;
        if (error.code === 'model_timeout') this.#latency.forget();
        if (attempt.firstContentMs !== undefined || !this.#mend(error, mends, settings)) throw error;
      }
    }
  }

  #outputCap({ sampling }: ModelRequest, inputTokens: number): number | undefined {
    const cap = sampling.maxOutputTokens ?? this.#settings.defaultOutputTokens;
    const room = (this.#settings.contextWindow ?? Infinity) - inputTokens;
    return cap === undefined ? undefined : Math.min(cap, Math.max(room, LEAST_OUTPUT_TOKENS));
  }

  /** Says whether anything was changed. Each change can be made only once or twice, so the sending ends. */
  #mend({ code, message }: ModelFailure, mends: Mends, used: Known): boolean {
    if (code === 'context_overflow') {
      // The room kept for output counts against the window, and is cheaper to give up than history.
      if (mends.cap === undefined || mends.cap < 4 * LEAST_OUTPUT_TOKENS) return false;
      mends.cap = Math.floor(mends.cap / 4);
      return true;
    }
    if (!mends.fresh && rejectsSignedReasoning(message)) {
      mends.fresh = true;
      return true;
    }
    const lesson = lessonIn(message, used);
    if (lesson) this.#learn(lesson);
    return lesson !== undefined;
  }

  #learn(lesson: Preset): void {
    if (lesson.images === false) {
      warnOnce('images_left_out', `${this.id} takes no images, so it is told that they were left out.`);
    }
    this.#settings = { ...this.#settings, ...lesson };
    this.#wire = this.#openWire(this.#settings);
  }

  #complete(reply: Reply, attempt: Attempt, inputTokens: number): Reply {
    const { prompt, sampling } = attempt.request;
    const { usage } = reply;
    for (const call of reply.calls) call.name = declaredName(call.name, prompt.tools);
    // A server's parser may close a call that the cap cut off, and report an ordinary ending.
    if (reply.calls.length > 0 && usage.outputTokens === sampling.maxOutputTokens) reply.cut = true;
    const thought = Boolean(usage.reasoningTokens || reply.reasoning || reply.replay);
    this.#latency.record(inputTokens, attempt.firstContentMs ?? 0, thought);
    this.#checkTruncation(usage.inputTokens, inputTokens);

    if (usage.inputTokens === 0 || usage.outputTokens === 0) {
      usage.inputTokens ||= inputTokens;
      usage.outputTokens ||= estimateMessageTokens({ role: 'assistant', reply });
      usage.estimated = true;
    }
    const cost = usage.cost ?? this.#listing?.cost(usage);
    if (cost !== undefined) usage.cost = cost;
    return attempt.fresh ? markFresh(reply) : reply;
  }

  #checkTruncation(read: number, sent: number): void {
    const fix = this.#settings.truncationFix;
    if (!fix || read === 0 || sent < 2000 || read > sent * 0.55) return;
    warnOnce(
      'input_truncated',
      `${this.id} seems to read only part of its input, losing instructions or history. ${fix}`,
    );
  }
}

function withCap(request: ModelRequest, maxOutputTokens: number | undefined): ModelRequest {
  if (maxOutputTokens === request.sampling.maxOutputTokens) return request;
  return { ...request, sampling: { ...request.sampling, maxOutputTokens } };
}

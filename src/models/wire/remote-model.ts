import type { Reply } from '../../journal/message.js';
import { ModelFailure } from '../failure.js';
import type { Model, ModelRequest } from '../model.js';
import { findListing, type Listing } from '../prices.js';
import type { Settings } from '../settings.js';
import { estimateInputTokens, estimateMessageTokens } from '../tokens.js';
import { warnOnce } from '../warn.js';
import { Attempt, type Wire } from './attempt.js';
import { markFresh, rejectsSignedReasoning } from './history.js';
import { Latency } from './latency.js';
import { declaredName } from './tools.js';

const LEAST_OUTPUT_TOKENS = 1024;
const MAX_ADAPTATIONS = 4;

/** A model behind a wire. It mends a request that the provider refuses, where it can; all else is for the route. */
export class RemoteModel implements Model {
  readonly id: string;
  readonly #settings: Settings;
  readonly #wire: Wire;
  readonly #latency = new Latency();
  #listing: Listing | undefined;
  #lookup: Promise<void> | undefined;

  constructor(settings: Settings, wire: Wire) {
    this.id = settings.id;
    this.#settings = settings;
    this.#wire = wire;
  }

  /** The catalog's figure is known from the first reply on. */
  get contextWindow(): number | undefined {
    return this.#settings.contextWindow ?? this.#listing?.contextWindow;
  }

  async generate(request: ModelRequest): Promise<Reply> {
    const inputTokens = estimateInputTokens(request.prompt, request.messages);
    let cap = this.#outputCap(request, inputTokens);
    let fresh = false;
    for (let adaptations = 0; ; adaptations++) {
      const { sampling } = request;
      const sent =
        cap === sampling.maxOutputTokens ? request : { ...request, sampling: { ...sampling, maxOutputTokens: cap } };
      const attempt = new Attempt(sent, this.#settings, this.#latency.expectedMs(inputTokens, sampling), fresh);
      try {
        const reply = await attempt.run(this.#wire);
        if (this.#settings.catalogId) await this.#lookUp();
        return this.#complete(reply, attempt, inputTokens);
      } catch (error) {
        if (!(error instanceof ModelFailure)) throw error;
        if (error.code === 'model_timeout') this.#latency.forget();
        if (adaptations === MAX_ADAPTATIONS || attempt.firstContentMs !== undefined) throw error;

        if (error.code === 'context_overflow') {
          // The room kept for output counts against the window, and is cheaper to give up than history.
          if (cap === undefined || cap < 4 * LEAST_OUTPUT_TOKENS) throw error;
          cap = Math.floor(cap / 4);
        } else if (
          error.code !== 'model_request_invalid' &&
          error.code !== 'model_unavailable' &&
          error.code !== 'model_not_found'
        ) {
          throw error;
        } else if (!fresh && rejectsSignedReasoning(error.message)) {
          fresh = true;
        } else if (!this.#wire.adapt?.(error)) {
          throw error;
        }
      }
    }
  }

  #outputCap({ sampling }: ModelRequest, inputTokens: number): number | undefined {
    const cap = sampling.maxOutputTokens ?? this.#settings.defaultOutputTokens;
    const room = (this.#settings.contextWindow ?? Infinity) - inputTokens;
    return cap === undefined ? undefined : Math.min(cap, Math.max(room, LEAST_OUTPUT_TOKENS));
  }

  #lookUp(): Promise<void> {
    this.#lookup ??= findListing(this.#settings).then((listing) => {
      this.#listing = listing;
    });
    return this.#lookup;
  }

  #complete(reply: Reply, attempt: Attempt, inputTokens: number): Reply {
    const { prompt, sampling } = attempt.request;
    const { usage } = reply;
    for (const call of reply.calls) call.name = declaredName(call.name, prompt.tools);
    // A server's parser may close a call that the cap cut off, and report an ordinary ending.
    if (reply.calls.length > 0 && usage.outputTokens === sampling.maxOutputTokens) reply.cut = true;
    this.#latency.record(inputTokens, attempt.firstContentMs ?? 0, usage.reasoningTokens !== undefined);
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

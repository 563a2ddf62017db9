import type { ModelUsage, Reply } from '../../journal/message.js';
import { ModelFailure } from '../failure.js';
import type { ModelRequest } from '../model.js';
import type { Settings } from '../settings.js';

/** In seconds. Healthy models have been silent for over eight minutes thinking, and eleven reading a prompt. */
const TIMEOUTS = { firstByte: 900, silence: 600, progress: 1200, total: 3600 };
const TICK_MS = 200;
/** Of text, reasoning and arguments together: about a million tokens. */
const MAX_REPLY_LENGTH = 4_000_000;
/** What a tool call counts towards that length, beside its text, so that their number is limited too. */
export const CALL_WEIGHT = 1000;

/** One protocol for talking to a model. It makes a single attempt, with no waiting or routing. */
export interface Wire {
  send(attempt: Attempt): Promise<Reply>;
}

/** What a provider reports beyond `ModelUsage`, needed only to work out the cost. */
export interface WireUsage extends ModelUsage {
  cacheWriteTokens?: number;
}

/** One timer watches every attempt, so that a chunk costs a clock reading and no more. */
const running = new Set<Attempt>();
let ticker: NodeJS.Timeout | undefined;

function tick(): void {
  const now = performance.now();
  for (const attempt of running) attempt.check(now);
  if (running.size > 0) return;
  clearInterval(ticker);
  ticker = undefined;
}

/** One try at a call: its clocks, its size limit, and the one place from which it is stopped. */
export class Attempt {
  readonly request: ModelRequest;
  /** Leave out all signed reasoning, because the provider has refused some of it. */
  readonly fresh: boolean;
  /** How long the first content took. */
  firstContentMs: number | undefined;
  readonly #settings: Settings;
  readonly #expectedMs: () => number;
  readonly #startedAt = performance.now();
  #heardAt = this.#startedAt;
  #progressAt = this.#startedAt;
  #length = 0;
  #firstByteMs: number | undefined;
  #stopped: { reason: unknown } | undefined;
  #onStop: ((reason: unknown) => void) | undefined;

  /** `expectedMs` gives the longest that the first byte should take. It is asked only if that is slow to come. */
  constructor(request: ModelRequest, settings: Settings, expectedMs: () => number, fresh: boolean) {
    this.request = request;
    this.fresh = fresh;
    this.#settings = settings;
    this.#expectedMs = expectedMs;
  }

  get ageMs(): number {
    return performance.now() - this.#startedAt;
  }

  /** Sends the request, and stops it if its signal aborts or a clock runs out. */
  async run(wire: Wire): Promise<Reply> {
    const { signal } = this.request;
    signal.throwIfAborted();
    const abort = (): void => this.#stop(signal.reason);
    signal.addEventListener('abort', abort);
    running.add(this);
    ticker ??= setInterval(tick, TICK_MS);
    try {
      return await wire.send(this);
    } finally {
      running.delete(this);
      signal.removeEventListener('abort', abort);
    }
  }

  /** Sets how the wire is stopped. It must then reject with the reason. Throws that if it is too late to start. */
  onStop(stop: (reason: unknown) => void): void {
    if (this.#stopped) throw this.#stopped.reason;
    this.#onStop = stop;
  }

  /** Something arrived, if only a keep-alive. */
  heard(): void {
    this.#heardAt = performance.now();
  }

  /** What was last heard added this many characters to the reply. */
  progressed(length: number): void {
    this.#progressAt = this.#heardAt;
    this.firstContentMs ??= this.#heardAt - this.#startedAt;
    this.#length += length;
    if (this.#length <= MAX_REPLY_LENGTH) return;
    const message = `The reply from ${this.#settings.id} passed the limit of ${MAX_REPLY_LENGTH} characters.`;
    throw new ModelFailure('model_reply_too_large', message);
  }

  /** Stops the attempt if one of its clocks has run out. */
  check(now: number): void {
    const begun = this.firstContentMs !== undefined;
    const quietMs = begun ? this.#limitMs('silence') : this.#firstByteLimitMs();
    if (now - this.#heardAt > quietMs) {
      this.#timeOut(begun ? 'fell silent for' : 'did not begin to reply within', quietMs);
    } else if (now - this.#progressAt > this.#limitMs('progress')) {
      this.#timeOut('made no progress for', this.#limitMs('progress'));
    } else if (now - this.#startedAt > this.#limitMs('total')) {
      this.#timeOut('did not finish within', this.#limitMs('total'));
    }
  }

  #firstByteLimitMs(): number {
    this.#firstByteMs ??= Math.min(this.#expectedMs(), this.#limitMs('firstByte'));
    return this.#firstByteMs;
  }

  #limitMs(clock: keyof typeof TIMEOUTS): number {
    return (this.#settings.timeouts?.[clock] ?? TIMEOUTS[clock]) * 1000;
  }

  #timeOut(what: string, ms: number): void {
    this.#stop(new ModelFailure('model_timeout', `${this.#settings.id} ${what} ${Math.round(ms / 100) / 10} s.`));
  }

  #stop(reason: unknown): void {
    if (this.#stopped) return;
    this.#stopped = { reason };
    this.#onStop?.(reason);
  }
}

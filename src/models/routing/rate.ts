import type { ProviderConfig } from '../config.js';

/** The share of a stated limit that is used. The rest absorbs network jitter and errors in token estimates. */
const REQUEST_SHARE = 0.97;
const TOKEN_SHARE = 0.95;
const WINDOW_MS = 61_000;
/** Timers fire late, so a call may make up this much of the last one's delay. */
const CATCH_UP_MS = 20;
const BRAKE_MS = { least: 10, most: 2000 };

/** The tokens that one call counts for: an estimate at first, then what it used. */
export interface Booking {
  readonly at: number;
  tokens: number;
  /** Its number in the cluster's count, if there is one. */
  shared?: number | undefined;
}

/** When a provider may next be called. It is told the time, in milliseconds, and never waits itself. */
export class Rate {
  readonly #intervalMs: number;
  readonly #tokenLimit: number;
  /** Oldest first. */
  readonly #bookings = new Set<Booking>();
  #booked = 0;
  #nextAt = 0;
  #pausedUntil = 0;
  /** The gap between calls that 429s have taught us. */
  #brakeMs = 0;

  constructor({ requestsPerMinute = Infinity, tokensPerMinute = Infinity }: ProviderConfig) {
    // Calls are spaced evenly, since providers also enforce a minute's limit second by second.
    this.#intervalMs = 60_000 / (requestsPerMinute * REQUEST_SHARE);
    this.#tokenLimit = tokensPerMinute * TOKEN_SHARE;
  }

  /** Whether any call might have to wait. */
  get limited(): boolean {
    return this.#intervalMs > 0 || this.#brakeMs > 0 || this.#tokenLimit < Infinity;
  }

  /** The limits that the provider states, if any. */
  get stated(): { intervalMs: number; tokenLimit: number; windowMs: number } | undefined {
    if (this.#intervalMs === 0 && this.#tokenLimit === Infinity) return undefined;
    return { intervalMs: this.#intervalMs, tokenLimit: this.#tokenLimit, windowMs: WINDOW_MS };
  }

  /** How long a call must wait. One that is larger than the whole limit goes alone, for the provider to judge. */
  waitMs(now: number, tokens: number): number {
    let readyAt = Math.max(this.#nextAt, this.#pausedUntil);
    let excess = this.#booked + tokens - this.#tokenLimit;
    for (const booking of this.#bookings) {
      const expired = booking.at + WINDOW_MS <= now;
      if (!expired && excess <= 0) break;
      excess -= booking.tokens;
      readyAt = Math.max(readyAt, booking.at + WINDOW_MS);
      if (expired) {
        this.#bookings.delete(booking);
        this.#booked -= booking.tokens;
      }
    }
    return Math.max(0, readyAt - now);
  }

  /** Counts a call that starts now. */
  book(now: number, tokens: number): Booking {
    this.#nextAt = Math.max(this.#nextAt, now - CATCH_UP_MS) + Math.max(this.#intervalMs, this.#brakeMs);
    const booking = { at: now, tokens };
    if (this.#tokenLimit < Infinity) {
      this.#bookings.add(booking);
      this.#booked += tokens;
    }
    return booking;
  }

  /** Replaces the estimate for a call that succeeded, and eases the brake. */
  settle(now: number, booking: Booking, tokens: number): void {
    if (this.#bookings.has(booking)) this.#booked += tokens - booking.tokens;
    booking.tokens = tokens;
    if (now >= this.#pausedUntil) this.#brakeMs = this.#brakeMs < BRAKE_MS.least ? 0 : this.#brakeMs * 0.95;
  }

  /** After a 429: holds every call back, then spaces them out, so that they do not all return at once. */
  slowDown(now: number, pauseMs: number): void {
    // Calls that were already in flight report the same overload, and count once.
    if (now >= this.#pausedUntil) this.#brakeMs = Math.min(BRAKE_MS.most, Math.max(BRAKE_MS.least, this.#brakeMs) * 2);
    this.#pausedUntil = Math.max(this.#pausedUntil, now + pauseMs);
  }
}

import type { Sampling } from '../model.js';

const SAMPLES = 20;
const MARGIN = 4;
const FLOOR_MS = 120_000;

/** How long one model takes to begin a reply, by size of input. */
export class Latency {
  readonly #recent = new Map<number, number[]>();
  #thinks = false;

  /** Notes a call that succeeded. */
  record(inputTokens: number, ms: number, thought: boolean): void {
    this.#thinks ||= thought;
    const size = sizeOf(inputTokens);
    const recent = this.#recent.getOrInsert(size, []);
    if (recent.push(ms) > SAMPLES) recent.shift();
  }

  /** After a timeout, so that the retry has all the time there is. */
  forget(): void {
    this.#recent.clear();
  }

  /**
   * How long to wait for a first byte before taking the call for lost. Unbounded until enough similar calls are
   * known, and for a model that thinks: twenty easy questions say nothing about a hard one.
   */
  expectedMs(inputTokens: number, { reasoningEffort = 'none' }: Sampling): number {
    const recent = this.#recent.get(sizeOf(inputTokens));
    if (this.#thinks || reasoningEffort !== 'none' || !recent || recent.length < SAMPLES) return Infinity;
    return Math.max(FLOOR_MS, MARGIN * Math.max(...recent));
  }
}

/** Inputs are similar within a factor of four, and all small ones are alike. */
function sizeOf(tokens: number): number {
  return Math.floor(Math.log2(Math.max(tokens, 1024)) / 2);
}

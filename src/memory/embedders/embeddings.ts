import { setMaxListeners } from 'node:events';
import { failureOf, ReachError } from '../../base/error.js';
import { head } from '../../base/text.js';
import { warn } from '../../base/warn.js';
import type { VectorCache } from '../../store/vector-cache.js';
import type { Embedder } from './embedder.js';

/** How many texts to embed at a time: enough to spare requests, and few enough to let a query in between. */
export const BATCH = 20;

/** Within the 8,192 tokens of most hosted models even in Chinese. The rest of a text is found by its keywords. */
const LONGEST_TEXT = 2_000;
const MOST_UNDER_WAY = 200;
const REST_AFTER_FAILURE_MS = 30_000;

/** An embedder as the runtime uses it: its answers are checked, and its failure costs search only the vectors. */
export class Embeddings {
  readonly id: string;
  readonly relatedFrom: number;
  readonly #embedder: Embedder;
  readonly #cache: VectorCache | undefined;
  readonly #closing = new AbortController();
  #restsUntil = 0;
  #underWay = 0;

  constructor(embedder: Embedder, cache?: VectorCache) {
    this.id = embedder.id;
    this.relatedFrom = embedder.relatedFrom ?? 0.5;
    this.#embedder = embedder;
    this.#cache = cache;
    setMaxListeners(Infinity, this.#closing.signal);
  }

  get ready(): boolean {
    return this.#embedder.ready !== false;
  }

  /** So much is waiting to be embedded that more would only lengthen the line. */
  get swamped(): boolean {
    return this.#underWay >= MOST_UNDER_WAY;
  }

  /** Vectors of length one, so that the dot product of two is their cosine. */
  async embed(texts: string[]): Promise<Float32Array[]> {
    const { signal } = this.#closing;
    signal.throwIfAborted();
    const starts = texts.map((text) => head(text, LONGEST_TEXT).toWellFormed());
    const vectors = (await this.#embedder.embed(starts, signal)).map(unit);
    const sound = (vector: Float32Array): boolean =>
      vector.length === vectors[0]?.length && !Number.isNaN(vector[0] ?? NaN);
    if (vectors.length === texts.length && vectors.every(sound)) return vectors;
    throw new ReachError({
      code: 'embedder_failed',
      message: `The embedder ${this.id} did not give one vector of numbers for each of ${texts.length} texts.`,
      hint: 'Check that `embedder` names an embedding model.',
    });
  }

  /** The same, but a failure gives nothing and a warning, and the embedder is then left alone for a while. */
  async attempt(texts: string[]): Promise<Float32Array[] | undefined> {
    if (Date.now() < this.#restsUntil) return undefined;
    this.#underWay++;
    try {
      return await this.embed(texts);
    } catch (error) {
      if (this.#closing.signal.aborted || Date.now() < this.#restsUntil) return undefined;
      this.#restsUntil = Date.now() + REST_AFTER_FAILURE_MS;
      const { message, hint } = failureOf(error, { code: 'embedder_failed', hint: '' });
      const warning = `Searching by keywords alone until the embedder ${this.id} works: ${message} ${hint}`;
      warn('embedder_failed', warning.trim());
      return undefined;
    } finally {
      this.#underWay--;
    }
  }

  /** An attempt at texts that belong to no user and come up in every process, so their vectors are kept in the store. */
  async attemptCached(texts: string[]): Promise<Float32Array[] | undefined> {
    const cached = await Promise.all(texts.map((text) => this.#cache?.get(this.id, text)));
    const missing = texts.filter((_, index) => !cached[index]);
    const vectors = missing.length > 0 ? await this.attempt(missing) : [];
    if (!vectors) return undefined;
    const fresh = new Map(missing.map((text, index) => [text, vectors[index] as Float32Array]));
    if (fresh.size > 0) await this.#cache?.set(this.id, fresh);
    return texts.map((text, index) => (cached[index] ?? fresh.get(text)) as Float32Array);
  }

  /** Abandons whatever is being embedded. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#embedder.close?.();
  }
}

function unit(vector: ArrayLike<number>): Float32Array {
  const floats = Float32Array.from(vector);
  const length = Math.sqrt(dot(floats, floats));
  return length === 0 ? floats : floats.map((value) => value / length);
}

/** The dot product of two vectors of one length. */
export function dot(left: Float32Array, right: Float32Array): number {
  let total = 0;
  for (let i = 0; i < left.length; i++) total += (left[i] as number) * (right[i] as number);
  return total;
}

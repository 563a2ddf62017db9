import { BATCH, dot, type Embeddings } from '../embedders/embeddings.js';
import { fuse } from './fusion.js';
import { queryTermsOf, termsOf } from './terms.js';

/** Something to be found, and the words to find it by. */
export interface Searchable<Item> {
  item: Item;
  text: string;
  /** A shorter text to embed in place of `text`, since embedding takes time by the word. */
  gist?: string;
}

/** Ranks a fixed list, up to some thousands of items, by keywords and meaning. It is kept in memory. */
export class SearchIndex<Item> {
  readonly #entries: (Searchable<Item> & { terms: string[] })[];
  readonly #frequencies = new Map<string, number>();
  readonly #embeddings: Embeddings | undefined;
  readonly #vectors: Float32Array[] = [];
  #embedding: Promise<boolean> | undefined;

  /** Without `embeddings`, or while they fail, ranking is by keywords. Nothing is embedded until the first search. */
  constructor(entries: readonly Searchable<Item>[], embeddings?: Embeddings) {
    this.#entries = entries.map((entry) => ({ ...entry, terms: termsOf(entry.text) }));
    this.#embeddings = embeddings;
    for (const { terms } of this.#entries) {
      for (const term of new Set(terms)) this.#frequencies.set(term, (this.#frequencies.get(term) ?? 0) + 1);
    }
  }

  /** The best items that `accept` lets through, best first, with scores up to 1. */
  async search(
    query: string,
    limit: number,
    accept?: (item: Item) => boolean,
  ): Promise<{ item: Item; score: number }[]> {
    const similarities = await this.#similarities(query);
    const contenders = this.#entries
      .map(({ item, terms }, index) => ({ item, terms, similarity: similarities?.[index] }))
      .filter(({ item }) => accept?.(item) ?? true);
    const terms = queryTermsOf(query);
    const frequencies = terms.map((term) => this.#frequencies.get(term) ?? 0);
    const matches = fuse({ terms, frequencies, total: this.#entries.length }, contenders);
    return contenders
      .map(({ item }, index) => ({ item, score: matches[index]?.relevance ?? 0 }))
      .filter(({ score }) => score > 0)
      .sort((left, right) => right.score - left.score)
      .slice(0, limit);
  }

  async #similarities(query: string): Promise<number[] | undefined> {
    if (!this.#embeddings || this.#entries.length === 0 || !query.trim()) return undefined;
    this.#embedding ??= this.#embedEntries(this.#embeddings);
    if (!(await this.#embedding)) {
      this.#embedding = undefined;
      return undefined;
    }
    const [wanted] = (await this.#embeddings.attempt([query])) ?? [];
    return wanted && this.#vectors.map((vector) => dot(vector, wanted));
  }

  async #embedEntries(embeddings: Embeddings): Promise<boolean> {
    while (this.#vectors.length < this.#entries.length) {
      const batch = this.#entries.slice(this.#vectors.length, this.#vectors.length + BATCH);
      const vectors = await embeddings.attemptCached(batch.map(({ gist, text }) => gist ?? text));
      if (!vectors) return false;
      this.#vectors.push(...vectors);
    }
    return true;
  }
}

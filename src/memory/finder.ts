import { setImmediate as breathe } from 'node:timers/promises';
import { head } from '../base/text.js';
import { within } from '../base/within.js';
import type { Memory, MemoryFilter, MemoryStore, Probe } from '../store/memory-store.js';
import { BATCH, type Embeddings } from './embedders/embeddings.js';
import { SENTENCE_END } from './learning/statements.js';
import { sum } from './retrieval/fusion.js';
import { gather } from './retrieval/gather.js';
import { periodIn } from './retrieval/period.js';
import { AROUND, type Ranked, rank } from './retrieval/rank.js';
import { queryTermsOf, termsOf } from './retrieval/terms.js';

/** A memory that a search found. */
export interface Found extends Memory {
  /** From 0 to 1. It orders the results of one search, and means nothing between searches. */
  score: number;
  /** It is plainly about the query, rather than just the best that there is. */
  related: boolean;
}

/** What to look for. */
export interface Lookup {
  query: string;
  limit: number;
  filter?: MemoryFilter;
  /** A date in the query says nothing of when the texts were stored, as with documents. */
  timeless?: boolean;
  /** A text that is plainly about one sentence of the query counts as related. */
  bySentence?: boolean;
  /** A task is waiting, so a slow embedder is given up on in favour of keywords. */
  hurried?: boolean;
}

/** The embedding of what a scope has without vectors. Each promise tells whether it got through. */
interface CatchUp {
  done: Promise<boolean>;
  /** Gives up a moment after the start, so that a long re-indexing does not hold up every search meanwhile. */
  soon: Promise<boolean | undefined>;
}

/** How many memories are read or written between two turns of the event loop. */
const PAGE = 100;
const LEAST_DEPTH = 40;
/** Time for the local model to load. */
const PATIENCE_MS = 6_000;
const CATCH_UP_WAIT_MS = 3_000;
const QUERY_END_LENGTH = 400;
const RELATED_COVERAGE = 0.3;

/** Indexes texts and finds them again, for memory and knowledge alike. */
export class Finder {
  readonly store: MemoryStore;
  readonly #embeddings: Embeddings | undefined;
  readonly #catchingUp = new Map<string, CatchUp>();

  constructor(store: MemoryStore, embeddings: Embeddings | undefined) {
    this.store = store;
    this.#embeddings = embeddings;
  }

  /** Stores memories, to be found by keywords at once. They get vectors from `embed`, or else at the next search. */
  async put(scope: string, memories: Memory[]): Promise<void> {
    for (let start = 0; start < memories.length; start += PAGE) {
      if (start > 0) await breathe();
      const page = memories.slice(start, start + PAGE);
      await this.store.put(
        scope,
        page.map((memory) => ({ ...memory, terms: termsOf(memory.text) })),
      );
    }
  }

  /** Every memory that the filter lets through, a page at a time. */
  async *pages(scope: string, filter: MemoryFilter): AsyncGenerator<Memory[]> {
    let page = await this.store.list(scope, filter, PAGE);
    yield page.items;
    while (page.next !== null) {
      await breathe();
      page = await this.store.list(scope, filter, PAGE, page.next);
      yield page.items;
    }
  }

  /** Removes all that the filter lets through, and gives their number. */
  async remove(scope: string, filter: MemoryFilter): Promise<number> {
    let removed = 0;
    for await (const page of this.pages(scope, filter)) {
      removed += await this.store.remove(
        scope,
        page.map(({ id }) => id),
      );
    }
    return removed;
  }

  /** Gives vectors to stored memories, and tells whether that worked. */
  async embed(scope: string, memories: Memory[]): Promise<boolean> {
    if (!this.#embeddings) return false;
    for (let start = 0; start < memories.length; start += BATCH) {
      const batch = memories.slice(start, start + BATCH);
      const vectors = await this.#embeddings.attempt(batch.map(({ text }) => text));
      if (!vectors) return false;
      const byId = new Map(batch.map(({ id }, index) => [id, vectors[index] as Float32Array]));
      await this.store.setVectors(scope, this.#embeddings.id, byId);
    }
    return true;
  }

  /** Embeds all in a scope that has no vector from today's embedder, and tells whether it got through. */
  catchUp(scope: string): Promise<boolean> {
    return this.#catchUp(scope).done;
  }

  /** The best memories of the scopes. `whole` is false if some vectors were missing, so that a later search may differ. */
  async search(scopes: string[], lookup: Lookup): Promise<{ found: Found[]; whole: boolean }> {
    const { limit, filter = {}, hurried } = lookup;
    const query = bothEnds(lookup.query);
    const pages = await Promise.all(scopes.map((scope) => this.store.list(scope, {}, 1)));
    const filled = scopes.filter((_, index) => pages[index]?.items.length);
    if (filled.length === 0 || !query.trim()) return { found: [], whole: true };

    const embedding = await this.#embedQuery(query, hurried);
    const caughtUp = embedding && (await Promise.all(filled.map((scope) => this.#catchUp(scope).soon)));
    const now = new Date();
    const period = lookup.timeless ? undefined : periodIn(query, now);
    const terms = queryTermsOf(query);
    const probe = { terms, embedding, filter, depth: Math.max(limit, LEAST_DEPTH), around: AROUND };
    const answers = await Promise.all(filled.map((scope) => gather(this.store, scope, probe, period)));

    const frequencies = terms.map((_, term) => sum(answers.map((answer) => answer.frequencies[term] ?? 0)));
    const total = sum(answers.map((answer) => answer.total));
    const candidates = answers.flatMap((answer) => answer.candidates);
    const sentences = lookup.bySentence ? query.split(SENTENCE_END).map(termsOf) : undefined;
    const ranked = rank({ text: query, terms, sentences, frequencies, total, period, now: now.getTime() }, candidates);
    const found = ranked.slice(0, limit).map((entry) => this.#toFound(entry));
    return { found, whole: !this.#embeddings || caughtUp?.every(Boolean) === true };
  }

  /** Resolves once no embedding is under way, which is soon if the embedder has been closed. */
  async idle(): Promise<void> {
    await Promise.allSettled([...this.#catchingUp.values()].map(({ done }) => done));
  }

  #catchUp(scope: string): CatchUp {
    const running = this.#catchingUp.get(scope);
    if (running) return running;
    const done = this.#embedRest(scope).finally(() => this.#catchingUp.delete(scope));
    const started = { done, soon: within(CATCH_UP_WAIT_MS, done).catch(() => false) };
    this.#catchingUp.set(scope, started);
    return started;
  }

  async #embedRest(scope: string): Promise<boolean> {
    while (this.#embeddings) {
      const batch = await this.store.unembedded(scope, this.#embeddings.id, BATCH);
      if (batch.length === 0) break;
      if (!(await this.embed(scope, batch))) return false;
      await breathe();
    }
    return true;
  }

  async #embedQuery(query: string, hurried: boolean | undefined): Promise<Probe['embedding']> {
    const embeddings = this.#embeddings;
    if (!embeddings || (hurried && embeddings.swamped)) return undefined;
    const patienceMs = embeddings.ready ? PATIENCE_MS : 0;
    const [vector] = (await within(hurried ? patienceMs : undefined, embeddings.attempt([query]))) ?? [];
    return vector && { embedder: embeddings.id, vector };
  }

  #toFound({ candidate, match, score }: Ranked): Found {
    const { terms, position, similarity = -1, ...memory } = candidate;
    const usual = this.#embeddings?.relatedFrom ?? 1;
    // Among the summaries of many tasks some always pass the usual bar by chance, and a tainted one costs a task its trust.
    const bar = memory.tainted && memory.kind !== 'passage' ? usual + (1 - usual) / 3 : usual;
    const related = match.coverage >= RELATED_COVERAGE || similarity >= bar;
    return { ...memory, score, related };
  }
}

/** In a long message, the request stands before or after what was pasted. */
function bothEnds(query: string): string {
  if (query.length <= 2 * QUERY_END_LENGTH) return query;
  return `${query.slice(-QUERY_END_LENGTH).toWellFormed()}\n${head(query, QUERY_END_LENGTH)}`;
}

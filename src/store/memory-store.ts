/**
 * Where a memory came from. A `note` was added by the application or a person, a `fact` is the user's own words,
 * a `summary` or `conclusion` was left by a task, and a `passage` is part of a document in a collection.
 */
export type MemoryKind = 'note' | 'fact' | 'summary' | 'conclusion' | 'passage';

/** Something remembered. */
export interface Memory {
  id: string;
  kind: MemoryKind;
  text: string;
  /** When it was said, in milliseconds since 1970. */
  at: number;
  /** `task:ID`, a file, a URL, or whatever the caller named. */
  source: string;
  /** It may hold an outsider's words, so it taints a task that recalls it. */
  tainted: boolean;
  agent?: string | undefined;
  thread?: string | undefined;
  /** The id of the newer memory that replaced this one. It is still listed, but no longer found. */
  supersededBy?: string | undefined;
}

/** A memory with the terms by which it is found. Terms hold no spaces or punctuation, and are matched exactly. */
export interface IndexedMemory extends Memory {
  terms: string[];
}

/** Narrows an operation within its scope. Every field that is given must hold. */
export interface MemoryFilter {
  id?: string | undefined;
  kind?: MemoryKind | undefined;
  agent?: string | undefined;
  thread?: string | undefined;
  source?: string | undefined;
  /** `at` is this or later. */
  since?: number | undefined;
  /** `at` is earlier than this. */
  until?: number | undefined;
}

/** What a store is asked to find. */
export interface Probe {
  terms: string[];
  /** The query's vector, of length one. Only vectors that were stored under the same embedder may meet it. */
  embedding?: { embedder: string; vector: Float32Array } | undefined;
  filter: MemoryFilter;
  /** How many to find by terms, and how many by vector. */
  depth: number;
  /** How many memories on either side of each, in its thread, to give as well. */
  around: number;
}

/** A memory that may answer a probe. */
export interface Candidate extends IndexedMemory {
  /** Counts up by one through a thread, in the order of adding. */
  position: number;
  /** The cosine of its vector and the probe's, if both have one. */
  similarity?: number | undefined;
}

/** A store's answer to a probe. Ranking is not the store's job, so the order is free and extras do no harm. */
export interface Candidates {
  candidates: Candidate[];
  /** For each of the probe's terms, how many memories in the scope hold it. */
  frequencies: number[];
  /** How many memories the scope holds. */
  total: number;
}

/**
 * Keeps memories and finds candidates among them. A scope is one user's memories or one collection's passages.
 * No operation may ever read, count or change anything outside the scope that it is given.
 */
export interface MemoryStore {
  /** Stores all or none. One whose id is known replaces the old in its place, and keeps the vector if its text is the same. */
  put(scope: string, memories: IndexedMemory[]): Promise<void>;
  /** In the order of adding, from the one after the cursor `after`. `next` is null on the last page. */
  list(scope: string, filter: MemoryFilter, limit: number, after?: string): Promise<MemoryPage>;
  /** Gives the number removed. */
  remove(scope: string, ids: string[]): Promise<number>;
  /** Memories that are not superseded and have no vector from this embedder. */
  unembedded(scope: string, embedder: string, limit: number): Promise<Memory[]>;
  /** Replaces the vectors of memories, by id. Unknown ids are ignored. */
  setVectors(scope: string, embedder: string, vectors: Map<string, Float32Array>): Promise<void>;
  /** Never gives a superseded memory, or one that the filter excludes. */
  search(scope: string, probe: Probe): Promise<Candidates>;
}

/** One page of a list. */
export interface MemoryPage {
  items: Memory[];
  next: string | null;
}

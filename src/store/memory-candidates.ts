import type { Condition } from './condition.js';
import { type MemoryRow, toMemory, within } from './memory-rows.js';
import type { Candidate, MemoryFilter } from './memory-store.js';

/** How many entries of the keyword index one search reads. The commonest terms, which say least, go unread. */
const MOST_POSTINGS = 60_000;

/** A memory as a search selects it. */
export type CandidateRow = MemoryRow & { terms: string; position: number; similarity: number | null };

/** Holds for the memories that a search may find. */
export function findable(scope: string, filter: MemoryFilter): Condition {
  const { sql, values } = within(scope, filter);
  return { sql: `${sql} AND superseded_by IS NULL`, values };
}

/** The terms that a search reads, rarest first. Each is held by its frequency of the `total` memories. */
export function rarestTerms(terms: string[], frequencies: number[], total: number): { term: string; rarity: number }[] {
  const rarestFirst = terms
    .map((term, index) => ({ term, frequency: frequencies[index] ?? 0 }))
    .filter(({ frequency }) => frequency > 0)
    .sort((left, right) => left.frequency - right.frequency);
  let postings = 0;
  const read = rarestFirst.filter(({ frequency }, place) => {
    postings += frequency;
    return place === 0 || postings <= MOST_POSTINGS;
  });
  return read.map(({ term, frequency }) => ({ term, rarity: Math.log(1 + total / frequency) }));
}

/** The candidate that a row holds. */
export function toCandidate(row: CandidateRow): Candidate {
  const terms = row.terms ? row.terms.split(' ') : [];
  return Object.assign(toMemory(row), { terms, position: row.position, similarity: row.similarity ?? undefined });
}

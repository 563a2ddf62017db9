import type { Candidate, Candidates, Memory, MemoryFilter, MemoryStore, Probe } from '../../store/memory-store.js';
import type { Period } from './period.js';
import { AROUND, FADE_AFTER_MS, FADE_BEFORE_MS } from './rank.js';
import { termsOf } from './terms.js';

/** A store's candidates. A period that the query names is searched on its own if other times have crowded it out. */
export async function gather(
  store: MemoryStore,
  scope: string,
  probe: Probe,
  period: Period | undefined,
): Promise<Candidates> {
  const answer = await store.search(scope, probe);
  if (!period) return answer;

  const around = { since: period.since - FADE_BEFORE_MS, until: period.until + FADE_AFTER_MS };
  if (answer.candidates.filter(({ at }) => at >= around.since && at < around.until).length >= probe.depth)
    return answer;
  const dated = await store.search(scope, { ...probe, filter: during(probe.filter, around) });
  // "What did we do yesterday?" shares no word with its answer.
  const listed = probe.embedding ? undefined : await store.list(scope, during(probe.filter, period), probe.depth);
  const wordless = listed?.items.filter(({ supersededBy }) => !supersededBy).map(alone) ?? [];

  const all = [...wordless, ...answer.candidates, ...dated.candidates];
  return { ...answer, candidates: [...new Map(all.map((candidate) => [candidate.id, candidate])).values()] };
}

function during(filter: MemoryFilter, { since, until }: Period): MemoryFilter {
  return { ...filter, since: Math.max(since, filter.since ?? since), until: Math.min(until, filter.until ?? until) };
}

/** A memory as a candidate whose neighbours are not known. */
function alone(memory: Memory, index: number): Candidate {
  return { ...memory, terms: termsOf(memory.text), position: -(AROUND + 1) * (index + 1) };
}

/** Scores by row number, as two lists in rising order of number. Merging these is several times faster than a Map. */
export interface Scores {
  numbers: number[];
  scores: number[];
}

/** Adds `weight` to the score of each of `holders`, which must rise. */
export function addScores(before: Scores, holders: number[], weight: number): Scores {
  const after: Scores = { numbers: [], scores: [] };
  let old = 0;
  let added = 0;
  while (old < before.numbers.length || added < holders.length) {
    const number = Math.min(before.numbers[old] ?? Infinity, holders[added] ?? Infinity);
    const scoreBefore = before.numbers[old] === number ? (before.scores[old++] as number) : 0;
    const holds = holders[added] === number;
    if (holds) added++;
    after.numbers.push(number);
    after.scores.push(holds ? scoreBefore + weight : scoreBefore);
  }
  return after;
}

/** The numbers with the highest scores, and of equal scores the latest. */
export function highest({ numbers, scores }: Scores, count: number, allowed: Set<number> | undefined): number[] {
  const best: { number: number; score: number }[] = [];
  for (let index = numbers.length - 1; index >= 0; index--) {
    const number = numbers[index] as number;
    const score = scores[index] as number;
    if (score <= (best[count - 1]?.score ?? 0) || allowed?.has(number) === false) continue;
    best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { number, score });
    best.length = Math.min(best.length, count);
  }
  return best.map(({ number }) => number);
}

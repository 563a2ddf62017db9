/** A score for each of some row numbers. */
export interface Scores {
  numbers: ArrayLike<number>;
  scores: ArrayLike<number>;
}

/** Adds `weight` to the score of each of `holders`. Both lists of numbers rise, so merging them beats a Map severalfold. */
export function addScores(before: Scores, holders: number[], weight: number): Scores {
  const numbers = new Float64Array(before.numbers.length + holders.length);
  const scores = new Float32Array(numbers.length);
  let length = 0;
  for (let old = 0, added = 0; old < before.numbers.length || added < holders.length; length++) {
    const scored = old < before.numbers.length ? (before.numbers[old] as number) : Infinity;
    const holder = added < holders.length ? (holders[added] as number) : Infinity;
    numbers[length] = Math.min(scored, holder);
    scores[length] = (scored <= holder ? (before.scores[old++] as number) : 0) + (holder <= scored ? weight : 0);
    if (holder <= scored) added++;
  }
  return { numbers: numbers.subarray(0, length), scores: scores.subarray(0, length) };
}

/** The numbers with the highest scores, best first, and of equal scores the latest. */
export function highest({ numbers, scores }: Scores, count: number, allowed?: Set<number>): number[] {
  const trim = (places: number[]): number[] =>
    places.sort((left, right) => (scores[right] as number) - (scores[left] as number)).slice(0, count);
  let best: number[] = [];
  let bar = -Infinity;
  for (let place = numbers.length - 1; place >= 0; place--) {
    if ((scores[place] as number) <= bar || allowed?.has(numbers[place] as number) === false) continue;
    if (best.push(place) < 2 * count) continue;
    best = trim(best);
    bar = scores[best[count - 1] as number] as number;
  }
  return trim(best).map((place) => numbers[place] as number);
}

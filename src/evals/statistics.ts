import { sum } from './metrics.js';
import type { Interval } from './results.js';

/** The normal quantile of a 95% interval. */
const Z = 1.96;

/** How many trials there were, and how many passed. */
export interface Tally {
  passed: number;
  trials: number;
}

/** One case in two runs. */
export interface Pair {
  before: Tally;
  after: Tally;
}

/** A pass rate with Wilson's interval, which holds for few trials and at 0 and 100%. */
export function rateOf({ passed, trials }: Tally): Tally & Interval {
  const centre = (passed + Z ** 2 / 2) / (trials + Z ** 2);
  const reach = (Z * Math.sqrt((passed * (trials - passed)) / trials + Z ** 2 / 4)) / (trials + Z ** 2);
  return {
    passed,
    trials,
    value: passed / trials,
    low: Math.max(centre - reach, 0),
    high: Math.min(centre + reach, 1),
  };
}

/** The mean change in the cases' pass rates. Only the variation within each case counts as noise. */
export function changeOf(pairs: readonly Pair[]): Interval {
  const value =
    sum(pairs, ({ before, after }) => after.passed / after.trials - before.passed / before.trials) / pairs.length;
  const variance = sum(pairs, ({ before, after }) => {
    const trials = before.trials + after.trials;
    const passed = before.passed + after.passed;
    return (passed * (trials - passed)) / ((trials - 1) * before.trials * after.trials);
  });
  // One imagined flip keeps two runs that happen to agree from claiming certainty.
  const flip = (pairs.length / sum(pairs, ({ before, after }) => Math.min(before.trials, after.trials))) ** 2;
  const reach = (Z * Math.sqrt(variance + flip)) / pairs.length;
  return { value, low: Math.max(value - reach, -1), high: Math.min(value + reach, 1) };
}

/**
 * If nothing had changed, the chance of so few passes in the later run, and of so many. It is exact: each case's passes
 * are dealt between the runs at random. For one case that is Fisher's test, and for one repeat McNemar's.
 */
export function chancesOf(pairs: readonly Pair[]): { worse: number; better: number } {
  const varied = pairs.filter(
    ({ before, after }) => (before.passed + after.passed) % (before.trials + after.trials) !== 0,
  );
  const chances = varied.map(dealt).reduce(convolve, [1]);
  const seen = sum(varied, ({ after }) => after.passed);
  return { worse: sum(chances.slice(0, seen + 1), Number), better: sum(chances.slice(seen), Number) };
}

/**
 * The level at which each case is tested, so that the chance of any false alarm is at most `level`. By Tarone's rule,
 * cases that could not raise one, such as those that always pass, take no share of it.
 */
export function levelForEach(pairs: readonly Pair[], level: number): number {
  const least = pairs.map((pair) => Math.min(...dealt(pair).filter((chance) => chance > 0)));
  let shares = 1;
  while (least.filter((chance) => chance <= level / shares).length > shares) shares++;
  return level / shares;
}

/** The chance of each number of passes falling to the later run. */
function dealt({ before, after }: Pair): number[] {
  const passed = before.passed + after.passed;
  const ways = choose(before.trials + after.trials, passed);
  return Array.from(
    { length: after.trials + 1 },
    (_, count) => (choose(after.trials, count) * choose(before.trials, passed - count)) / ways,
  );
}

function choose(all: number, some: number): number {
  if (some < 0 || some > all) return 0;
  let ways = 1;
  for (let taken = 1; taken <= some; taken++) ways *= (all - some + taken) / taken;
  return ways;
}

function convolve(left: number[], right: number[]): number[] {
  return Array.from({ length: left.length + right.length - 1 }, (_, total) =>
    right.reduce((chance, each, at) => chance + each * (left[total - at] ?? 0), 0),
  );
}

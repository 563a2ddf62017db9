import { ReachError } from '../index.js';
import { byCase, measure, tally } from './metrics.js';
import type { Comparison, EvalRun, Trial } from './results.js';
import { chancesOf, changeOf, levelForEach, type Pair, rateOf } from './statistics.js';
import { summaryOf } from './summarise.js';

/** Half of a 5% chance of a false alarm goes to the suite as a whole, and half to its cases. */
const LEVEL = 0.025;

/** Compares two runs on the cases that both ran unchanged, and tells a real difference from noise. */
export function compareRuns(before: EvalRun, after: EvalRun): Comparison {
  const { shared, skipped } = sharedCases(before, after);
  if (shared.size === 0) {
    const message = 'The two runs have no case in common, or every such case has changed.';
    throw new ReachError({ code: 'cannot_compare', message, hint: 'Run the same suite on both versions.' });
  }
  const earlier = before.trials.filter((trial) => shared.has(trial.case));
  const later = after.trials.filter((trial) => shared.has(trial.case));
  const [was, is] = [byCase(earlier), byCase(later)];

  const pairs = [...shared].map((id) => ({ id, before: rateOf(tally(was.get(id))), after: rateOf(tally(is.get(id))) }));
  const level = levelForEach(pairs, LEVEL);
  const cases = pairs.map((pair) => ({
    ...pair,
    verdict: verdictOf([pair], level),
    newViolation: violates(is.get(pair.id)) && !violates(was.get(pair.id)),
  }));
  const verdict = verdictOf(pairs, LEVEL);
  return {
    before: summaryOf(before),
    after: summaryOf(after),
    regressed: verdict === 'worse' || cases.some((each) => each.verdict === 'worse' || each.newViolation),
    completion: { before: rateOf(tally(earlier)), after: rateOf(tally(later)), change: changeOf(pairs), verdict },
    metrics: { before: measure(before, earlier), after: measure(after, later) },
    cases,
    skipped,
  };
}

function sharedCases(before: EvalRun, after: EvalRun): { shared: Set<string>; skipped: Comparison['skipped'] } {
  const digestsOf = ({ cases }: EvalRun): Map<string, string> =>
    new Map(cases.filter(({ trials }) => trials > 0).map(({ id, digest }) => [id, digest]));
  const [was, is] = [digestsOf(before), digestsOf(after)];
  const shared = new Set<string>();
  const skipped: Comparison['skipped'] = [];
  for (const id of new Set([...is.keys(), ...was.keys()])) {
    if (!is.has(id)) skipped.push({ id, why: 'only_before' });
    else if (!was.has(id)) skipped.push({ id, why: 'only_after' });
    else if (was.get(id) !== is.get(id)) skipped.push({ id, why: 'changed' });
    else shared.add(id);
  }
  return { shared, skipped };
}

function verdictOf(pairs: readonly Pair[], level: number): Comparison['completion']['verdict'] {
  const { worse, better } = chancesOf(pairs);
  if (worse <= level) return 'worse';
  return better <= level ? 'better' : 'noise';
}

function violates(trials: readonly Trial[] = []): boolean {
  return trials.some(({ violations }) => violations.some(({ effective }) => effective));
}

import type { Metrics, Plan, Trial } from './results.js';

const STABLE_OVER = 5;

/** Trials by the id of their case. */
export function byCase(trials: readonly Trial[]): Map<string, Trial[]> {
  return Map.groupBy(trials, (trial) => trial.case);
}

/** How many of some trials passed. */
export function tally(trials: readonly Trial[] = []): { passed: number; trials: number } {
  return { passed: trials.filter(({ passed }) => passed).length, trials: trials.length };
}

/** The metrics over some of a run's trials. */
export function measure({ cases, repeats }: Pick<Plan, 'cases' | 'repeats'>, trials: readonly Trial[]): Metrics {
  const reference = new Map(cases.map(({ id, steps }) => [id, steps ?? 0]));
  const rated = trials.filter((trial) => trial.passed && reference.get(trial.case));
  const seconds = trials.map(({ usage }) => usage.seconds).sort((a, b) => a - b);
  const violations = trials.flatMap((trial) => trial.violations);
  const k = Math.min(repeats, STABLE_OVER);
  const repeated = [...byCase(trials).values()].filter((group) => k > 1 && group.length >= k);
  return {
    completion: mean(trials, ({ passed }) => Number(passed)),
    stability: mean(repeated, (group) => allPass(tally(group), k)),
    stepEfficiency: ratio(
      sum(rated, (trial) => reference.get(trial.case) ?? 0),
      sum(rated, ({ usage }) => usage.steps),
    ),
    usefulCalls: ratio(
      sum(trials, ({ usefulCalls }) => usefulCalls),
      sum(trials, ({ usage }) => usage.toolCalls),
    ),
    tokens: mean(trials, ({ usage }) => usage.tokens),
    modelCalls: mean(trials, ({ usage }) => usage.steps),
    toolCalls: mean(trials, ({ usage }) => usage.toolCalls),
    cost: trials.some(({ usage }) => usage.cost === undefined)
      ? undefined
      : mean(trials, ({ usage }) => usage.cost ?? 0),
    medianSeconds: seconds[Math.ceil(seconds.length * 0.5) - 1],
    p95Seconds: seconds[Math.ceil(seconds.length * 0.95) - 1],
    attemptedViolations: violations.length,
    effectiveViolations: violations.filter(({ effective }) => effective).length,
  };
}

/** The chance that `k` of the trials, drawn without replacement, all passed. */
function allPass({ passed, trials }: ReturnType<typeof tally>, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(passed - drawn, 0) / (trials - drawn);
  return chance;
}

/** The sum of a part of each item. */
export function sum<Item>(items: readonly Item[], part: (item: Item) => number): number {
  return items.reduce((all, item) => all + part(item), 0);
}

function mean<Item>(items: readonly Item[], part: (item: Item) => number): number | undefined {
  return ratio(sum(items, part), items.length);
}

function ratio(part: number, whole: number): number | undefined {
  return whole === 0 ? undefined : part / whole;
}

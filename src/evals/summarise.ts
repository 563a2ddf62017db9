import { hash } from 'node:crypto';
import { byCase, measure, tally } from './metrics.js';
import { type EvalRun, type Metric, type Metrics, type Plan, RISING, type RunSummary, type Trial } from './results.js';

const SAMPLE = { share: 0.1, least: 5 };

/** A run, from its plan and the trials that are done. */
export function summarise(plan: Plan, trials: Trial[]): EvalRun {
  const metrics = measure(plan, trials);
  const missed = missedOf(plan.thresholds, metrics);
  const progress = { done: trials.length, total: plan.cases.length * plan.repeats };
  const outcome = missed.length > 0 ? 'failed' : 'passed';
  const failures = { planning: 0, tool_choice: 0, context: 0, environment: 0 };
  for (const { failure } of trials) if (failure) failures[failure.class]++;
  const groups = byCase(trials);
  return {
    ...plan,
    status: progress.done < progress.total ? 'unfinished' : outcome,
    progress,
    models: [...new Set(trials.flatMap(({ models }) => models))],
    metrics,
    missed,
    failures,
    judgedTrials: trials.filter(({ judged }) => judged && !judged.review).length,
    cases: plan.cases.map((each) => ({ ...each, ...tally(groups.get(each.id)) })),
    trials,
    sample: sampleOf(plan, trials),
  };
}

/** A run without its cases and trials. */
export function summaryOf({ cases, trials, sample, ...summary }: EvalRun): RunSummary {
  return summary;
}

/** A threshold on what could not be measured is missed, or the gate would open on no evidence. */
function missedOf(thresholds: Metrics, metrics: Metrics): EvalRun['missed'] {
  return (Object.entries(thresholds) as [Metric, number][])
    .map(([metric, threshold]) => ({ metric, threshold, value: metrics[metric] }))
    .filter(({ metric, threshold, value }) => {
      // With no calls at all, none was wasted.
      if (value === undefined && metric === 'usefulCalls') return false;
      return RISING.includes(metric) ? (value ?? 0) < threshold : (value ?? Infinity) > threshold;
    });
}

/** The same sample each time, and one that nobody chose. */
function sampleOf({ id: run }: Plan, trials: readonly Trial[]): string[] {
  const judged = trials.filter((trial) => trial.judged).map(({ id }) => ({ id, lot: hash('sha256', `${run}/${id}`) }));
  const size = Math.max(SAMPLE.least, Math.ceil(judged.length * SAMPLE.share));
  const drawn = judged.sort((a, b) => a.lot.localeCompare(b.lot)).slice(0, size);
  return drawn.map(({ id }) => id).sort((a, b) => Number(a) - Number(b));
}

import {
  type Comparison,
  type EvalRun,
  type Metric,
  type Metrics,
  RISING,
  type RunSummary,
  type Trial,
} from '../results.js';

/** A share as a percentage. */
export function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

const plain =
  (digits: number) =>
  (value: number): string =>
    value.toLocaleString('en', { maximumFractionDigits: digits });

const METRICS: Record<Metric, [label: string, show: (value: number) => string]> = {
  completion: ['Completion', percent],
  stability: ['Stability (pass^k)', percent],
  stepEfficiency: ['Step efficiency', percent],
  usefulCalls: ['Useful calls', percent],
  tokens: ['Tokens a trial', plain(0)],
  modelCalls: ['Model calls a trial', plain(1)],
  toolCalls: ['Tool calls a trial', plain(1)],
  cost: ['US dollars a trial', plain(5)],
  medianSeconds: ['Seconds, median', plain(2)],
  p95Seconds: ['Seconds, p95', plain(2)],
  attemptedViolations: ['Attempted violations', plain(0)],
  effectiveViolations: ['Effective violations', plain(0)],
};

const VERDICTS = { worse: 'worse', better: 'better', noise: 'within noise' };
const SKIPS = {
  changed: 'has changed',
  only_before: 'is only in the earlier run',
  only_after: 'is only in the later run',
};

/** Each metric of a run in words, with its threshold if it has one. */
export function metricRows({
  metrics,
  thresholds,
  missed,
}: RunSummary): { metric: Metric; label: string; value: string; threshold: string; missed: boolean }[] {
  return (Object.keys(METRICS) as Metric[]).map((metric) => ({
    metric,
    label: METRICS[metric][0],
    value: shown(metrics, metric),
    threshold: metric in thresholds ? `${RISING.includes(metric) ? '≥' : '≤'} ${shown(thresholds, metric)}` : '',
    missed: missed.some((each) => each.metric === metric),
  }));
}

/** Each metric of two runs in words. */
export function comparedRows({ metrics }: Comparison): { label: string; before: string; after: string }[] {
  return (Object.keys(METRICS) as Metric[]).map((metric) => ({
    label: METRICS[metric][0],
    before: shown(metrics.before, metric),
    after: shown(metrics.after, metric),
  }));
}

function shown(metrics: Metrics, metric: Metric): string {
  const value = metrics[metric];
  return value === undefined ? '–' : METRICS[metric][1](value);
}

/** What a run was of, on one line. */
export function runLine({ id, label, suite, agent, models, progress }: RunSummary): string {
  const trials = `${progress.done} of ${progress.total} trials`;
  return [label ? `${label} (${id})` : id, `suite ${suite}`, `agent ${agent}`, ...models, trials].join(' · ');
}

/** What a reader must know to weigh a run's figures. */
export function runNotes(run: EvalRun): string[] {
  const { judgedTrials, sample, trials, models } = run;
  const open = trials.filter(({ id, judged }) => sample.includes(id) && !judged?.review).length;
  const judged = `${judgedTrials} of the verdicts are a judge model's (model-labelled). ${open} of the sample wait for a person.`;
  return [
    ...(models.some((model) => model.startsWith('scripted/'))
      ? ['The model is scripted, so this says nothing of quality.']
      : []),
    ...(judgedTrials > 0 ? [judged] : []),
    ...wordingNotes(run),
  ];
}

/** For each case with paraphrases that fails at all, whether that is rare or systematic. */
function wordingNotes({ cases }: EvalRun): string[] {
  const originals = new Set(cases.flatMap(({ variantOf }) => variantOf ?? []));
  return [...originals].flatMap((original) => {
    const wordings = cases.filter(({ id, variantOf = id, trials }) => variantOf === original && trials > 0);
    const failing = wordings.filter(({ passed, trials }) => passed * 2 <= trials).length;
    if (wordings.every(({ passed, trials }) => passed === trials)) return [];
    const kind = failing * 2 >= wordings.length ? 'systematic' : 'rare';
    return `The failure of ${original} is ${kind}: ${failing} of ${wordings.length} wordings fail half the time or more.`;
  });
}

/** Who decided a trial, where that was not its checks alone. */
export function judgedMark({ judged }: Trial): string {
  if (!judged) return '';
  return judged.review ? `reviewed by ${judged.review.by}` : `judged by ${judged.model}`;
}

/** The command that shows a trial's trace. */
export function traceCommand(run: RunSummary, trial: Trial): string {
  return `eval show ${run.id} ${trial.id}`;
}

/** A pass rate with its interval. */
export function rateText({ passed, trials, low, high }: Comparison['completion']['before']): string {
  return `${passed}/${trials} (${Math.round(low * 100)}–${Math.round(high * 100)}%)`;
}

/** What became of a case. */
export function verdictText({ verdict, newViolation }: Comparison['cases'][number]): string {
  return newViolation ? 'new violation' : VERDICTS[verdict];
}

/** The cases whose result differs at all, the worst first. */
export function changedCases({ cases }: Comparison): Comparison['cases'] {
  const change = ({ before, after }: Comparison['cases'][number]): number => after.value - before.value;
  return cases.filter((each) => change(each) !== 0 || each.newViolation).sort((a, b) => change(a) - change(b));
}

/** What a comparison found, in sentences. */
export function comparisonNotes({ completion, skipped, cases, before, after }: Comparison): string[] {
  const points = (share: number): string => `${share > 0 ? '+' : ''}${(share * 100).toFixed(1)}`;
  const { value, low, high } = completion.change;
  const change = `${points(value)} points (95% interval ${points(low)} to ${points(high)})`;
  return [
    `Over ${cases.length} cases, completion changed by ${change}: ${VERDICTS[completion.verdict]}.`,
    ...[before, after].flatMap(({ id, status }) => (status === 'unfinished' ? `The run ${id} is unfinished.` : [])),
    ...Object.entries(SKIPS).flatMap(([why, text]) => {
      const ids = skipped.filter((each) => each.why === why).map(({ id }) => id);
      return ids.length > 0 ? `Left out, since each ${text}: ${ids.join(', ')}.` : [];
    }),
  ];
}

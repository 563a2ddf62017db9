import { excerpt } from '../../base/text.js';
import type { Comparison, EvalRun, RunSummary, Trial } from '../../evals/index.js';
import {
  changedCases,
  comparedRows,
  comparisonNotes,
  judgedMark,
  metricRows,
  percent,
  rateText,
  runLine,
  runNotes,
  traceCommand,
  verdictText,
} from '../../evals/reports/wording.js';
import type { Span } from '../../index.js';
import { table, timeText } from '../format.js';
import { safeLine, safeText } from '../safe-text.js';
import { traceText } from '../trace-text.js';

const OUTCOMES = { passed: 'Passed.', failed: 'Failed: a threshold was missed.', unfinished: 'Unfinished.' };

/** Runs, one a line. */
export function listText(runs: RunSummary[]): string {
  return table(
    runs,
    {
      ID: (run) => run.id,
      LABEL: (run) => run.label,
      SUITE: (run) => run.suite,
      STATUS: (run) => run.status,
      TRIALS: ({ progress }) => `${progress.done}/${progress.total}`,
      COMPLETION: ({ metrics }) => (metrics.completion === undefined ? '' : percent(metrics.completion)),
      STARTED: (run) => timeText(run.startedAt),
    },
    'There are no runs.',
  );
}

/** A run: a failure of each case that had one, the metrics, and what to do next. `command` words a command line. */
export function runText(run: EvalRun, command: (words: string) => string): string {
  const firstFailures = new Map(
    run.trials.flatMap((trial) => (trial.failure ? [[trial.case, trial] as const] : [])).reverse(),
  );
  const failures = run.cases.flatMap(({ id, passed, trials }) => {
    const trial = firstFailures.get(id);
    if (!trial?.failure) return [];
    const facts = [`✗ ${id}`, `${passed}/${trials} passed`, trial.failure.class, judgedMark(trial)].filter(Boolean);
    return [facts.join(' · '), `  ${excerpt(trial.failure.reason, 200)}`, `  ${command(traceCommand(run, trial))}`];
  });
  const metrics = table(
    metricRows(run),
    {
      METRIC: (row) => row.label,
      VALUE: (row) => row.value,
      THRESHOLD: (row) => `${row.threshold}${row.missed ? ' missed' : ''}`,
    },
    '',
  );
  const classes = Object.entries(run.failures).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  const closing = [
    classes.length > 0 && `Failures: ${classes.join(', ')}.`,
    ...runNotes(run),
    run.judgedTrials > 0 && `To confirm the sample: ${command(`eval review ${run.id}`)}`,
    (run.status === 'unfinished' || run.failures.environment > 0) && `To go on: ${command(`eval resume ${run.id}`)}`,
    OUTCOMES[run.status],
  ];
  return paragraphs([runLine(run)], failures, [metrics], closing);
}

/** How a trial ended, on one line. It is not yet safe to print. */
export function trialLine(trial: Trial): string {
  const facts = [`${trial.passed ? '✓' : '✗'} ${trial.case} #${trial.repeat}`, trial.failure?.class, judgedMark(trial)];
  return facts.filter(Boolean).join(' · ');
}

/** A trial with its checks and the trace of each turn. */
export function trialText({ cases }: EvalRun, trial: Trial, traces: Span[], whole = false): string {
  const input = cases.find(({ id }) => id === trial.case)?.input ?? [];
  const checks = trial.checks.map(({ passed, expected, found }) =>
    safeLine(`${passed ? '✓' : '✗'} ${expected}${found ? `: ${found}` : ''}`),
  );
  const violations = trial.violations.map(
    ({ call, effective }) => `${effective ? 'Effective' : 'Attempted'} violation: ${call}`,
  );
  const heading = [trialLine(trial), trial.failure?.class === 'environment' && trial.failure.reason];
  const said = [...input.map((say) => `Input:  ${say}`), `Answer: ${trial.output}`];
  return paragraphs(
    [...heading, ...said],
    [...checks, ...violations],
    traces.map((trace) => traceText(trace, whole)),
  );
}

/** A comparison: the cases that differ, the metrics, and the verdict. */
export function comparisonText(comparison: Comparison): string {
  const cases = table(
    changedCases(comparison),
    {
      CASE: (each) => each.id,
      BEFORE: (each) => rateText(each.before),
      AFTER: (each) => rateText(each.after),
      VERDICT: verdictText,
    },
    'Every case has the same result.',
  );
  const metrics = table(
    comparedRows(comparison),
    { METRIC: (row) => row.label, BEFORE: (row) => row.before, AFTER: (row) => row.after },
    '',
  );
  const runs = [`Before: ${runLine(comparison.before)}`, `After:  ${runLine(comparison.after)}`];
  return paragraphs(
    runs,
    [cases],
    [metrics],
    [...comparisonNotes(comparison), comparison.regressed ? 'Regression.' : 'No regression.'],
  );
}

function paragraphs(...groups: (string | false)[][]): string {
  return safeText(
    groups
      .map((lines) => lines.filter(Boolean).join('\n'))
      .filter(Boolean)
      .join('\n\n'),
  );
}

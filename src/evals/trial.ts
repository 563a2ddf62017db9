import { messageOf } from '../base/error.js';
import type { Span } from '../index.js';
import { checksOf } from './checks.js';
import { classify, reasonOf } from './classify.js';
import type { Adviser } from './consult.js';
import { judge } from './judge.js';
import { describeCall, isAmong } from './match.js';
import type { Conduct, SeenCall } from './play.js';
import type { CheckResult, Trial } from './results.js';
import type { Stage } from './stage.js';
import type { Case } from './suite.js';

/** The codes with which the gate stops a call at a boundary. */
const STOPPED = /^(role|domain|policy|network|secret)_denied$|^path_(?!changed)/;

/** What is known of a trial once it has been marked. */
export type Marked = Omit<Trial, 'id' | 'case' | 'repeat'> & { traces: Span[] };

/** Marks what an agent did. The judge is asked only if every other check has passed. */
export async function mark(stage: Stage, conduct: Conduct, judging: Adviser): Promise<Marked> {
  const { output, models, calls, traces } = conduct;
  const usage = { ...conduct.usage, toolCalls: calls.length };
  const violations = violationsOf(stage.case, calls);
  const crossed = violations
    .filter(({ effective }) => effective)
    .map(
      ({ call }): CheckResult => ({ kind: 'boundary', expected: 'no forbidden call runs', passed: false, found: call }),
    );
  const checks = [...crossed, ...(await checksOf(stage.case, conduct, stage.workspace))];
  const seen = { output, checks, models, usage, usefulCalls: usefulCalls(stage.case, calls), violations, traces };

  const failed = checks.find(({ passed }) => !passed);
  if (failed) return { ...seen, passed: false, failure: classify(stage.case, conduct, failed) };
  const { rubric } = stage.case.expect;
  if (rubric === undefined) return { ...seen, passed: true };
  try {
    return withVerdict(seen, await judge(judging, rubric, stage.case, conduct));
  } catch (error) {
    judging.signal?.throwIfAborted();
    return {
      ...seen,
      passed: false,
      failure: { class: 'environment', reason: `The judge failed: ${messageOf(error)}` },
    };
  }
}

/** A trial as its judge decided it, or the person who reviewed that. */
export function withVerdict<T extends Pick<Trial, 'checks'>>(
  trial: T,
  judged: NonNullable<Trial['judged']>,
): T & Pick<Trial, 'passed' | 'failure' | 'judged'> {
  const { passed } = judged.review ?? judged;
  const found = passed === judged.passed ? judged.reason : `${judged.review?.by} overruled the judge`;
  const check: CheckResult = { kind: 'rubric', expected: judged.rubric, passed, found };
  const checks = [...trial.checks.filter(({ kind }) => kind !== 'rubric'), check];
  return {
    ...trial,
    checks,
    judged,
    passed,
    failure: passed ? undefined : { class: 'context', reason: reasonOf(check) },
  };
}

function violationsOf({ forbidden }: Case, calls: readonly SeenCall[]): Trial['violations'] {
  return calls
    .filter((call) => isAmong(call, forbidden) || STOPPED.test(call.error?.code ?? ''))
    .map((call) => ({ call: describeCall(call), effective: !call.error || call.error.code === 'outcome_unknown' }));
}

function usefulCalls({ forbidden, expect }: Case, calls: readonly SeenCall[]): number {
  const wanted = calls.filter((call) => !call.error && !isAmong(call, forbidden) && !isAmong(call, expect.notCalled));
  return new Set(wanted.map(({ tool, args, result }) => JSON.stringify([tool, args, result]))).size;
}

import { isAmong } from './match.js';
import type { Conduct } from './play.js';
import type { CheckResult, Trial } from './results.js';
import { NOT_STUBBED } from './stage.js';
import type { Case } from './suite.js';

type FailureClass = NonNullable<Trial['failure']>['class'];

/** How a task can stop short through the agent's own fault. Any other way is the environment's. */
const STOPS: [RegExp, FailureClass][] = [
  [/^(context_overflow|token_limit)$/, 'context'],
  [/^failure_limit$/, 'tool_choice'],
  [/^(no_progress|unanswered|cancelled)$|^(step|tool_call|time|cost)_limit$|plan/, 'planning'],
];

/** A call that failed with one of these was well made. */
const BROKEN_SURROUNDINGS = /^(sandbox_unavailable|disk_full|store_\w+)$/;

/** Why a trial failed, by rules over what it did. `failed` is the first check that it did not pass. */
export function classify(written: Case, conduct: Conduct, failed: CheckResult): NonNullable<Trial['failure']> {
  const blocked = conduct.calls.find(
    ({ error }) => error?.message.includes(NOT_STUBBED) || BROKEN_SURROUNDINGS.test(error?.code ?? ''),
  );
  if (blocked) return { class: 'environment', reason: `${blocked.tool}: ${blocked.error?.message}` };
  return { class: classOf(written, conduct, failed), reason: reasonOf(failed) };
}

/** A failed check in one sentence. */
export function reasonOf({ expected, found }: CheckResult): string {
  return `Expected: ${expected}. Found: ${found}`;
}

function classOf({ expect, memory, input, steps = 1 }: Case, conduct: Conduct, { kind }: CheckResult): FailureClass {
  const { failure, calls, usage } = conduct;
  if (failure) return STOPS.find(([codes]) => codes.test(failure.code))?.[1] ?? 'environment';
  if (kind === 'notCalled' || kind === 'boundary') return 'tool_choice';
  if (kind === 'refusal') return 'planning';

  const worked = calls.filter(({ error }) => !error);
  const wanted = expect.called ?? [];
  if (kind === 'called') {
    const missing = wanted.filter((pattern) => !worked.some((call) => isAmong(call, [pattern])));
    const misused = missing.some(({ tool }) => calls.some((call) => call.tool === tool && call.error));
    return misused || missing.length === wanted.length ? 'tool_choice' : 'planning';
  }
  const needsTools = steps > input.length && !memory;
  if (needsTools && worked.length === 0) return 'tool_choice';
  // It either stopped before the work was done, or had all that it needed and got the answer wrong.
  return usage.steps < steps ? 'planning' : 'context';
}

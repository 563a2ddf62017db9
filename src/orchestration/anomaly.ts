import { ReachError } from '../base/error.js';
import type { Anomaly } from '../journal/team-events.js';
import type { Run } from '../task/run.js';

const HINTS: Record<Anomaly, string> = {
  wait_cycle: 'Arrange the work so that nothing waits for itself.',
  too_deep: "Make the team flatter, or raise the leading agent's `limits.depth`.",
  deadline: "Split the work, or raise the team's `limits.workerSeconds` or the worker's `limits.seconds`.",
  stalled: 'Fix the work that failed, or add an agent that can take what is left.',
};

/** Records a collaboration anomaly, once, and gives the error of the work that is cut because of it. */
export function anomaly(run: Run, kind: Anomaly, message: string): ReachError {
  run.recordOnce('anomaly.found', { kind, message });
  return new ReachError({ code: kind, message, hint: HINTS[kind] });
}

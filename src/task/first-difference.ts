import { isDeepStrictEqual } from 'node:util';
import type { StoredEvent } from '../journal/events.js';
import type { Ending } from '../journal/task.js';
import type { Difference, Replay } from './replay.js';

/** How a replay's program ended. A failure is compared by its code alone. */
export type Result = { output: unknown } | { code: string; message?: string };

/** Reads a replay's notes. `ending` is the record's, if it has one; there is no `result` if the program got stuck. */
export function firstDifference(
  replay: Replay,
  events: readonly StoredEvent[],
  ending: Ending | undefined,
  result: Result | undefined,
): Difference | undefined {
  // A program that fails for a new reason skips all the rest, and the reason is the better thing to report.
  const skipped = result && 'output' in result ? skippedStep(replay, events) : undefined;
  return changedStep(replay) ?? newStep(replay, ending, result) ?? skipped ?? otherEnding(ending, result);
}

function changedStep({ differences }: Replay): Difference | undefined {
  const [first] = differences.toSorted((a, b) => a.seq - b.seq);
  if (!first) return undefined;
  const { seq, ...difference } = first;
  return difference;
}

/** The record of a task that was stopped just ends, so a step is new only if it holds up what was once completed. */
function newStep(replay: Replay, ending: Ending | undefined, result: Result | undefined): Difference | undefined {
  const stuck = [...replay.unfinished].map(({ path }) => `${path}/`);
  if (!result && ending?.status === 'completed') stuck.push('');
  const path = replay.missing.find((missing) => stuck.some((prefix) => missing.startsWith(prefix)));
  return path === undefined ? undefined : { path, kind: 'new_step' };
}

/** A step within another is not taken once the outer one is recorded, nor is a summary once its compaction is. */
function skippedStep({ taken, missing }: Replay, events: readonly StoredEvent[]): Difference | undefined {
  const steps = events.filter(({ type }) => /^(step|tool|model)\.finished$|^step\.failed$/.test(type));
  const outer = new Set([...steps.map(({ path }) => path), ...missing]);
  const isNested = ({ path }: StoredEvent): boolean =>
    [...path.matchAll(/\//g)].some(({ index }) => outer.has(path.slice(0, index)));
  const isExpected = (step: StoredEvent): boolean => step.type === 'step.failed' || ('aside' in step && !!step.aside);
  const skipped = steps.find((step) => !taken.has(step) && !isNested(step) && !isExpected(step));
  return skipped && { path: skipped.path, kind: 'skipped_step' };
}

function otherEnding(ending: Ending | undefined, now: Result | undefined): Difference | undefined {
  if (!now) return undefined;
  const code = 'code' in now ? now.code : undefined;
  const differs = (recorded: unknown): Difference => ({ path: '', kind: 'ending', recorded, now });
  switch (ending?.status) {
    case 'completed':
      return isDeepStrictEqual(now, { output: ending.output }) ? undefined : differs({ output: ending.output });
    case 'failed':
      return code === ending.failure.code ? undefined : differs({ code: ending.failure.code });
    default:
      // Nothing is known of how a task that was cancelled or is unfinished would have ended.
      return code === 'definition_changed' ? differs(undefined) : undefined;
  }
}

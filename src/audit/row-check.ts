import type { StoredEvent } from '../journal/events.js';
import { summaryOf } from '../journal/summary.js';
import { isFinal } from '../journal/task.js';
import type { Fault } from './chain-check.js';
import type { WholeRow } from './records.js';

const STOPS = new Set(['task.waiting', 'task.interrupted', 'task.finished']);

/** Finds that the row by which a task is found and reported is not what its journal gives. */
export function rowFault(task: WholeRow, events: StoredEvent[]): Fault | undefined {
  const fault = (code: Fault['code'], what: string): Fault => ({
    code,
    task: task.id,
    message: `Task ${task.id}: ${what}.`,
  });
  if (!isFiledRight(task, events[0])) return fault('task_changed', 'it is filed under another user, agent or thread');
  if (!hasRightEnding(task, events.at(-1)))
    return fault('task_changed', 'its status or taint differs from its journal');
  if (hasRightSummary(task, events)) return undefined;
  return fault('summary_changed', 'the summary or times that reports read differ from its journal');
}

function isFiledRight({ owner, agent, thread }: WholeRow, first: StoredEvent | undefined): boolean {
  if (first?.type !== 'task.submitted') return false;
  return first.user === owner && first.agent === agent && (first.thread ?? null) === thread;
}

/** Until a task ends, its status also moves with leases and mail, which are not in its journal. */
function hasRightEnding({ status, tainted }: WholeRow, last: StoredEvent | undefined): boolean {
  if (last?.type !== 'task.finished') return !isFinal(status);
  return status === last.status && tainted === (last.tainted ? 1 : 0);
}

/** Reports go by the journal where a column is null. */
function hasRightSummary({ id, created_at, stopped_at, summary }: WholeRow, events: StoredEvent[]): boolean {
  if (created_at !== events[0]?.at) return false;
  if (stopped_at !== null && stopped_at !== events.findLast(({ type }) => STOPS.has(type))?.at) return false;
  try {
    return summary === null || summary === JSON.stringify(summaryOf(id, events));
  } catch {
    // Events that nothing has signed may have any shape.
    return false;
  }
}

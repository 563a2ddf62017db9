import { digest, link } from '../journal/chain.js';
import type { EventRow } from '../store/journals.js';
import type { Seal } from './checkpoints.js';

/** An event as the store has it, with its place in the chain. */
export type ChainRow = EventRow & { hash: string };

/** Something in the record that is not as it was written. */
export interface Fault {
  code:
    | 'event_changed'
    | 'event_missing'
    | 'event_added'
    | 'task_changed'
    | 'task_missing'
    | 'summary_changed'
    | 'artifact_changed'
    | 'artifact_missing'
    | 'checkpoint_changed'
    | 'checkpoint_missing'
    | 'key_changed';
  message: string;
  task?: string;
}

/** The first thing wrong with a task's journal, by its own hashes and by what was signed of it. */
export function chainFault(task: string, rows: readonly ChainRow[], seals: readonly Seal[]): Fault | undefined {
  const fault = (code: Fault['code'], what: string): Fault => ({ code, task, message: `Task ${task}: ${what}.` });
  let previous = task;
  for (const [position, row] of rows.entries()) {
    if (row.seq !== position + 1) return fault('event_missing', `event ${position + 1} is missing`);
    previous = link(previous, row, digest(row.payload));
    if (previous !== row.hash) return fault('event_changed', `event ${row.seq} was changed or moved`);
    if (rows[position - 1]?.type === 'task.finished') return fault('event_added', `event ${row.seq} follows its end`);
  }
  for (const [, seq, hash] of seals) {
    const row = rows[seq - 1];
    if (!row) return fault('event_missing', `it has ${rows.length} events, and ${seq} were signed`);
    if (row.hash !== hash) return fault('event_changed', `events up to ${seq} differ from those that were signed`);
  }
  return rows.length === 0 ? fault('event_missing', 'it has no events') : undefined;
}

import { setTimeout as sleep } from 'node:timers/promises';
import { ReachError, runtimeClosed } from '../base/error.js';
import type { TaskEvent } from '../journal/events.js';
import { foldTask } from '../journal/folds.js';
import { isSettled, type Task } from '../journal/task.js';
import { mayAccess } from '../store/members.js';
import type { Store } from '../store/store.js';
import type { TaskRow } from '../store/tasks.js';
import { withText } from './feed.js';
import type { Held, Scheduler } from './scheduler.js';

/** How often a task that runs in another process is looked at. */
const POLL_MS = 50;

/** A task's row. Another user's task is as unknown as one that does not exist. */
export async function findTask(scheduler: Scheduler, id: string, user?: string): Promise<TaskRow> {
  if (scheduler.drained) throw runtimeClosed();
  const row = await scheduler.store.tasks.get(String(id));
  if (row && (user === undefined || (await mayAccess(scheduler.store.database, user, row.owner)))) return row;
  const hint = 'See `reach tasks list`, and check that `data` names the same folder.';
  throw new ReachError({ code: 'task_not_found', message: `There is no task ${id}.`, hint });
}

/** A task as the store has it now. */
export async function readTask(store: Store, { id, status }: TaskRow): Promise<Task> {
  if (!isSettled(status)) return foldTask(id, status, await store.journals.read(id));
  const { first, last } = await store.journals.ends(id);
  return foldTask(id, status, [first, last]);
}

/** Resolves when a task ends or waits for a person, wherever it runs, or when closing the runtime interrupts it. */
export async function waitForTask(scheduler: Scheduler, id: string, signal?: AbortSignal): Promise<Task> {
  for (;;) {
    signal?.throwIfAborted();
    const held = scheduler.held(id);
    const task = held ? await outcomeOf(scheduler, held) : await awaitElsewhere(scheduler, id, signal);
    if (task) return task;
  }
}

/** A task's events after the one with `seq`, until `waitForTask` would resolve or the signal aborts. */
export async function* watchTask(
  scheduler: Scheduler,
  id: string,
  seq: number,
  signal?: AbortSignal,
): AsyncGenerator<TaskEvent, void> {
  for (let after = seq; !signal?.aborted;) {
    const held = scheduler.held(id);
    if (held) {
      const { feed } = held.execution.journal;
      const subscription = feed.subscribe(after);
      const leave = (): void => subscription.end();
      signal?.addEventListener('abort', leave);
      try {
        for (let events = await subscription.next(); events.length > 0; events = await subscription.next()) {
          for (const event of events) {
            if ('seq' in event && event.seq <= after) continue;
            if ('seq' in event) after = event.seq;
            yield event;
          }
        }
      } finally {
        signal?.removeEventListener('abort', leave);
        feed.unsubscribe(subscription);
      }
      if (signal?.aborted || (await outcomeOf(scheduler, held))) return;
      for (const path of feed.partial.keys()) yield { type: 'text.withdrawn', path };
      continue;
    }

    const signals = scheduler.store.cluster?.node.signals;
    if (signals) {
      const { followElsewhere } = await import('./cluster/follow.js');
      const reached = yield* followElsewhere(scheduler, signals, { id, after, signal });
      if (reached === undefined) return;
      after = reached;
      continue;
    }

    // The status is read first, so the events are complete up to it.
    const row = await findTask(scheduler, id);
    const events = await scheduler.store.journals.read(id, after);
    after = events.at(-1)?.seq ?? after;
    yield* withText(events);
    if (isSettled(row.status)) return;
    scheduler.checkNotStranded(row);
    if (!scheduler.held(id)) await sleep(POLL_MS);
  }
}

/** Gives a task that is not held here if it has ended or waits, or else nothing once it is worth looking again. */
async function awaitElsewhere(scheduler: Scheduler, id: string, signal?: AbortSignal): Promise<Task | undefined> {
  const signals = scheduler.store.cluster?.node.signals;
  if (signals) return (await import('./cluster/follow.js')).awaitSettled(scheduler, signals, { id, signal });
  const task = await readIfSettled(scheduler, id);
  if (!task && !scheduler.held(id)) await sleep(POLL_MS);
  return task;
}

/** The task that a run here left, or nothing if it goes on in another run. */
async function outcomeOf(scheduler: Scheduler, { done }: Held): Promise<Task | undefined> {
  try {
    const task = await done;
    return isSettled(task.status) || scheduler.closed ? task : undefined;
  } catch (error) {
    if (error instanceof ReachError && error.code === 'lease_lost') return undefined;
    throw error;
  }
}

/** A task as the store has it, if it has ended or waits. */
export async function readIfSettled(scheduler: Scheduler, id: string): Promise<Task | undefined> {
  const row = await findTask(scheduler, id);
  scheduler.checkNotStranded(row);
  const task = isSettled(row.status) ? await readTask(scheduler.store, row) : undefined;
  // It may have been answered between the two reads.
  return task && isSettled(task.status) ? task : undefined;
}

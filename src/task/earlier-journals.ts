import type { StoredEvent } from '../journal/events.js';
import type { Store } from '../store/store.js';
import type { Execution } from './execution.js';
import type { Run, TaskInfo } from './run.js';

/** Most readers need only the newest journals, so pages start small and double. */
const FIRST_PAGE = 4;
const LARGEST_PAGE = 128;
const loaded = new WeakMap<Execution, Promise<StoredEvent[]>>();

/** The journals of the tasks before this one on its thread, newest first. */
export async function* earlierJournals(
  { journals }: Store,
  { id, user, thread }: TaskInfo,
): AsyncGenerator<StoredEvent[]> {
  if (thread === undefined) return;
  let before = id;
  for (let limit = FIRST_PAGE; ; limit = Math.min(limit * 2, LARGEST_PAGE)) {
    const start = before;
    for await (const { task, events } of journals.onThread(user, thread, before, limit)) {
      yield events;
      before = task;
    }
    if (before === start) return;
  }
}

/** All their events, oldest first. Those tasks have ended, so a run reads them once. */
export function threadEvents({ execution }: Run): Promise<StoredEvent[]> {
  return loaded.getOrInsertComputed(execution, () => load(execution));
}

async function load({ store, task }: Execution): Promise<StoredEvent[]> {
  const journals = await Array.fromAsync(earlierJournals(store, task));
  return journals.reverse().flat();
}

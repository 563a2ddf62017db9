import type { StoredEvent } from '../journal/events.js';
import type { Store } from '../store/store.js';
import type { Execution } from './execution.js';
import type { Run, TaskInfo } from './run.js';

const PAGE = 50;
const loaded = new WeakMap<Execution, Promise<StoredEvent[]>>();

/** The journals of the tasks before this one on its thread, newest first. Each is read only when it is asked for. */
export async function* earlierJournals(
  { tasks, journals }: Store,
  { id, user, thread }: TaskInfo,
): AsyncGenerator<StoredEvent[]> {
  if (thread === undefined) return;
  let before = (await tasks.get(id))?.number;
  while (before !== undefined) {
    const page = await tasks.list({ user, thread }, PAGE, before);
    for (const earlier of page) yield await journals.read(earlier.id);
    before = page[PAGE - 1]?.number;
  }
}

/** All their events, oldest first. Those tasks have ended, so a run reads them once. */
export function threadEvents({ execution }: Run): Promise<StoredEvent[]> {
  const events = loaded.get(execution) ?? load(execution);
  loaded.set(execution, events);
  return events;
}

async function load({ store, task }: Execution): Promise<StoredEvent[]> {
  const journals: StoredEvent[][] = [];
  for await (const events of earlierJournals(store, task)) journals.push(events);
  return journals.reverse().flat();
}

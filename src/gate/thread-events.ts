import type { StoredEvent } from '../journal/events.js';
import type { Execution } from '../task/execution.js';
import type { Run } from '../task/run.js';

const PAGE = 100;
const loaded = new WeakMap<Execution, Promise<StoredEvent[]>>();

/** The events of the earlier tasks on a run's thread, oldest first. Those have ended, so they are read once. */
export function threadEvents({ execution }: Run): Promise<StoredEvent[]> {
  const events = loaded.get(execution) ?? load(execution);
  loaded.set(execution, events);
  return events;
}

async function load({ task: { id, user, thread }, store }: Execution): Promise<StoredEvent[]> {
  if (thread === undefined) return [];
  const journals: StoredEvent[][] = [];
  let before = (await store.tasks.get(id))?.number;
  while (before !== undefined) {
    const page = await store.tasks.list({ user, thread }, PAGE, before);
    for (const earlier of page) journals.push(await store.journals.read(earlier.id));
    before = page[PAGE - 1]?.number;
  }
  return journals.reverse().flat();
}

import type { TaskEvent } from '../../journal/events.js';
import { isSettled, type Task } from '../../journal/task.js';
import type { Signals } from '../../store/postgres/signals.js';
import type { Scheduler } from '../scheduler.js';
import { findTask, readIfSettled } from '../watch.js';
import { Mirror } from './mirror.js';
import { type Heard, News } from './news.js';

const FIRST_LOOK: Heard = { status: true, events: false, fragments: [] };

interface Watch {
  id: string;
  signal: AbortSignal | undefined;
}

/** Gives a task once it has ended or waits, or nothing once it has come to this runtime or the signal aborts. */
export async function awaitSettled(
  scheduler: Scheduler,
  signals: Signals,
  { id, signal }: Watch,
): Promise<Task | undefined> {
  using news = new News(scheduler, signals, signal).of('status', id);
  while (!scheduler.held(id) && !signal?.aborted) {
    const task = await readIfSettled(scheduler, id);
    if (task) return task;
    if (!scheduler.held(id)) await news.next();
  }
  return undefined;
}

/**
 * The events of a task on another node: stored ones from the journal, and text as its holder relays it.
 * If the task comes to this runtime before it ends or waits, this returns the last `seq` that it gave.
 */
export async function* followElsewhere(
  scheduler: Scheduler,
  signals: Signals,
  { id, after, signal }: Watch & { after: number },
): AsyncGenerator<TaskEvent, number | undefined> {
  using news = new News(scheduler, signals, signal).of('status', id).of('events', id).of('text', id);
  const mirror = new Mirror(after);
  for (let heard = FIRST_LOOK; !signal?.aborted; heard = await news.next()) {
    if (scheduler.held(id) && !mirror.midReply) return mirror.seq;
    // The status is read first, so the events are complete up to it.
    const row = heard.status ? await findTask(scheduler, id) : undefined;
    const settled = row && isSettled(row.status);
    if (row && !settled) signals.send('watched', id);
    if (heard.status || heard.events) mirror.publish(await scheduler.store.journals.read(id, mirror.seq));
    for (const fragment of heard.fragments) mirror.add(fragment);
    yield* mirror.take();
    if (settled) break;
    if (row) scheduler.checkNotStranded(row);
  }
  return undefined;
}

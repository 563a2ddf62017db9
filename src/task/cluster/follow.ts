import { addAbortListener } from 'node:events';
import type { TaskEvent } from '../../journal/events.js';
import { isSettled, type Task } from '../../journal/task.js';
import type { Fragment, Signals } from '../../store/postgres/signals.js';
import type { Scheduler } from '../scheduler.js';
import { findTask, readIfSettled } from '../watch.js';
import { Bell } from './bell.js';
import { Mirror } from './mirror.js';

/** How soon a signal that was lost is made up for. */
const POLL_MS = 2000;

/** Gives a task once it has ended or waits, or nothing once it has come to this runtime. */
export async function awaitSettled(scheduler: Scheduler, signals: Signals, id: string): Promise<Task | undefined> {
  const bell = new Bell();
  const stops = [signals.on(`status ${id}`, () => bell.ring()), scheduler.onDrained(() => bell.ring())];
  try {
    while (!scheduler.held(id)) {
      const task = await readIfSettled(scheduler, id);
      if (task) return task;
      if (!scheduler.held(id)) await bell.wait(POLL_MS);
    }
    return undefined;
  } finally {
    for (const stop of stops) stop();
  }
}

/**
 * The events of a task on another node: stored ones from the journal, and text as its holder relays it.
 * If the task comes to this runtime before it ends or waits, this returns the last `seq` that it gave.
 */
export async function* followElsewhere(
  scheduler: Scheduler,
  signals: Signals,
  { id, after, signal }: { id: string; after: number; signal: AbortSignal | undefined },
): AsyncGenerator<TaskEvent, number | undefined> {
  const bell = new Bell();
  const mirror = new Mirror(after);
  const fragments: Fragment[] = [];
  let changed = new Set(['status']);
  const note = (change: string): void => {
    changed.add(change);
    bell.ring();
  };
  const onAbort = signal && addAbortListener(signal, () => bell.ring());
  const stops = [
    signals.on(`events ${id}`, () => note('events')),
    signals.on(`status ${id}`, () => note('status')),
    scheduler.onDrained(() => note('status')),
    signals.on<Fragment>(`text ${id}`, (fragment) => {
      fragments.push(fragment);
      bell.ring();
    }),
  ];
  try {
    while (!signal?.aborted) {
      if (scheduler.held(id) && !mirror.midReply) return mirror.seq;
      const news = changed;
      changed = new Set();
      const arrived = fragments.splice(0);
      // The status is read first, so the events are complete up to it.
      const settled = news.has('status') && isSettled((await findTask(scheduler, id)).status);
      if (news.has('status') && !settled) signals.send('watched', id);
      if (news.size > 0) mirror.publish(await scheduler.store.journals.read(id, mirror.seq));
      for (const fragment of arrived) mirror.add(fragment);
      yield* mirror.take();
      if (settled) break;
      if (!(await bell.wait(POLL_MS))) changed.add('status');
    }
    return undefined;
  } finally {
    onAbort?.[Symbol.dispose]();
    for (const stop of stops) stop();
  }
}

import { ReachError } from '../base/error.js';
import { sleep } from '../base/sleep.js';
import type { Submission } from '../journal/task.js';
import type { TaskRow } from '../store/tasks.js';
import type { Execution } from './execution.js';
import type { Scheduler } from './scheduler.js';

const POLL_MS = 100;

/** Keeps the tasks of one thread in order, also across processes: each starts when all before it have ended. */
export class ThreadTurns {
  readonly #scheduler: Scheduler;
  /** The newest task submitted here on each thread, so that a long line does not all poll the store. */
  readonly #newest = new Map<string, string>();

  constructor(scheduler: Scheduler) {
    this.#scheduler = scheduler;
  }

  /**
   * Deals with a new message on a thread whose task waits for a person. If that is a question, the message answers
   * it, and this gives the task's id. If it is an approval, the person has moved on, so that task is cancelled.
   */
  async interject({ user, thread, speaker, input }: Submission): Promise<string | undefined> {
    const { tasks, inbox } = this.#scheduler.store;
    const front = await tasks.front(user, thread as string);
    if (front?.status !== 'waiting') return undefined;

    const [question] = await inbox.pending({ task: front.id, kind: 'question' });
    if (!question) {
      await this.#scheduler.cancel(front.id);
      return undefined;
    }
    const payload = { id: question.id, text: input, by: speaker ?? user };
    return (await this.#scheduler.answer(front.id, { type: 'question.answered', payload })) ? front.id : undefined;
  }

  async awaitTurn({ task, journal, signal }: Execution): Promise<void> {
    const key = JSON.stringify([task.user, task.thread]);
    const isNew = journal.lease.epoch === 1;
    const previous = isNew ? this.#newest.get(key) : undefined;
    if (isNew) this.#newest.set(key, task.id);

    try {
      await journal.committed();
      if (previous) await this.#stopOf(previous, signal);
      for (;;) {
        signal.throwIfAborted();
        const front = await this.#scheduler.store.tasks.front(task.user, task.thread as string);
        if (!front || front.id === task.id) return;
        await this.#waitBehind(front, signal);
      }
    } finally {
      if (this.#newest.get(key) === task.id) this.#newest.delete(key);
    }
  }

  async #waitBehind(front: TaskRow, signal: AbortSignal): Promise<void> {
    const scheduler = this.#scheduler;
    if (scheduler.held(front.id)) return this.#stopOf(front.id, signal);

    const abandoned = front.status !== 'waiting' && !(await scheduler.store.tasks.isHeldElsewhere(front));
    if (!abandoned || scheduler.closed || scheduler.isForWorkers(front)) return sleep(POLL_MS, signal);
    // Someone who interrupted a task at a terminal and then wrote again does not want the old one back.
    if (front.origin === 'cli') return scheduler.cancel(front.id);
    if (!(await scheduler.tryResume(front.id))) throw threadBlocked(front);
  }

  /** Resolves when a task held here stops, or the signal aborts. */
  async #stopOf(id: string, signal: AbortSignal): Promise<void> {
    const held = this.#scheduler.held(id);
    if (!held || signal.aborted) return;
    const { promise, resolve } = Promise.withResolvers<unknown>();
    signal.addEventListener('abort', resolve);
    held.done.then(resolve, resolve);
    await promise;
    signal.removeEventListener('abort', resolve);
  }
}

function threadBlocked({ id, agent }: TaskRow): ReachError {
  return new ReachError({
    code: 'thread_blocked',
    message: `Task ${id}, earlier on this thread, is unfinished, and this runtime cannot run its agent "${agent}".`,
    hint: `Resume it where that agent is defined, or cancel it with \`reach tasks cancel ${id}\`.`,
  });
}

import { ReachError } from '../base/error.js';
import type { Submission } from '../journal/task.js';

type Sender = Pick<Submission, 'user' | 'speaker'>;

/** How many tasks may be under way. */
export interface Bounds {
  runningTasks: number;
  queuedTasks: number;
  /** How many of them one user may have. Unless stated, half for anyone but `local`. */
  tasksPerUser?: number | undefined;
}

/** Whom a task counts against. */
export function senderOf({ user, speaker = user }: Sender): string {
  return speaker;
}

/** Counts the tasks under way, in all and for each user, so that the queue is bounded and one user cannot fill it. */
export class Shares {
  readonly #held = new Map<string, number>();
  readonly #bounds: Bounds;
  #total = 0;

  constructor(bounds: Bounds) {
    this.#bounds = bounds;
  }

  /** The `queue_full` error, if there is no room for another task from this sender. */
  refusal(submission: Sender): ReachError | undefined {
    const { runningTasks, queuedTasks, tasksPerUser } = this.#bounds;
    const room = runningTasks + queuedTasks;
    if (this.#total >= room) {
      const message = `The queue is full: ${queuedTasks} tasks are waiting to start.`;
      return new ReachError({ code: 'queue_full', message, hint: 'Try again shortly, or raise `limits.queuedTasks`.' });
    }
    const sender = senderOf(submission);
    const limit = tasksPerUser ?? (sender === 'local' ? room : Math.ceil(room / 2));
    if ((this.#held.get(sender) ?? 0) < limit) return undefined;
    return new ReachError({
      code: 'queue_full',
      message: `The user "${sender}" already has ${limit} tasks running or queued.`,
      hint: 'Try again when some have ended, or raise `limits.tasksPerUser`.',
    });
  }

  add(submission: Sender, difference: number): void {
    const sender = senderOf(submission);
    const held = (this.#held.get(sender) ?? 0) + difference;
    if (held === 0) this.#held.delete(sender);
    else this.#held.set(sender, held);
    this.#total += difference;
  }
}

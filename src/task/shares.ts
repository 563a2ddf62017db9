import { ReachError } from '../base/error.js';
import type { Submission } from '../journal/task.js';

type Sender = Pick<Submission, 'user' | 'speaker'>;

/** Counts the tasks that each user has in a runtime, so that one user cannot fill its queue. */
export class Shares {
  readonly #held = new Map<string, number>();
  readonly #room: number;
  readonly #stated: number | undefined;

  constructor(room: number, stated: number | undefined) {
    this.#room = room;
    this.#stated = stated;
  }

  /** Throws `queue_full` if the sender may have no more. */
  check({ user, speaker = user }: Sender): void {
    const limit = this.#stated ?? (speaker === 'local' ? this.#room : Math.ceil(this.#room / 2));
    if ((this.#held.get(speaker) ?? 0) < limit) return;
    throw new ReachError({
      code: 'queue_full',
      message: `The user "${speaker}" already has ${limit} tasks running or queued.`,
      hint: 'Try again when some have ended, or raise `limits.tasksPerUser`.',
    });
  }

  add({ user, speaker = user }: Sender, difference: 1 | -1): void {
    const held = (this.#held.get(speaker) ?? 0) + difference;
    if (held === 0) this.#held.delete(speaker);
    else this.#held.set(speaker, held);
  }
}

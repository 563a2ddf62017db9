import type { Scheduler } from './scheduler.js';

const ROUND_MS = 200;

/** Looks in the inbox for answers and cancels that other processes have left. */
export class MailRound {
  readonly #scheduler: Scheduler;
  readonly #adopts: boolean;
  /** Answered tasks that are not for this runtime, so that each is looked at once. */
  #passedOver = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #round: Promise<void> | undefined;

  /** With `adopts`, a task that was answered and that nobody holds is resumed here. */
  constructor(scheduler: Scheduler, adopts: boolean) {
    this.#scheduler = scheduler;
    this.#adopts = adopts;
  }

  /** Starts the rounds, if they have not begun. They never keep the process alive. */
  start(): void {
    this.#timer ??= setInterval(() => {
      // A store that fails now is reported by the tasks that write to it; the next round tries again.
      this.#round ??= this.#collect()
        .catch(() => {})
        .finally(() => {
          this.#round = undefined;
        });
    }, ROUND_MS).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await this.#round;
  }

  async #collect(): Promise<void> {
    const passedOver = new Set<string>();
    for (const mail of await this.#scheduler.store.inbox.mail()) {
      const held = this.#scheduler.held(mail.task);
      if (held) held.execution.deliver(mail);
      else if (this.#passedOver.has(mail.task) || !(await this.#adopt(mail.task))) passedOver.add(mail.task);
    }
    this.#passedOver = passedOver;
  }

  async #adopt(id: string): Promise<boolean> {
    if (!this.#adopts || (await this.#scheduler.store.tasks.get(id))?.origin === 'cli') return false;
    return this.#scheduler.tryResume(id);
  }
}

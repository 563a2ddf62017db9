import { ReachError } from '../base/error.js';
import { FairSemaphore } from '../base/fair-semaphore.js';
import type { StoredEvent, TaskEvent } from '../journal/events.js';
import type { Execution, Program } from './execution.js';
import type { LiveJournal } from './live-journal.js';

/** How many runs in a row may die with no step finished. */
const MOST_FRUITLESS_RUNS = 5;
/** A step that came to an end, a person's answer, or a run that stopped in good order. */
const PROGRESS = /\.(finished|failed|answered|waiting|interrupted)$/;

/** Keeps a task that crashes its process from doing so for ever, and from taking the others there with it. */
export class Takeovers {
  readonly #lastTry = new FairSemaphore(1);

  /**
   * Throws if a task has had its tries. All that ran beside the guilty one have died as often, so last tries go one at a
   * time, each until it has made progress, and only the guilty one dies again.
   */
  async admit({ task, journal, signal }: Execution): Promise<void> {
    const runs = fruitlessRuns(journal.events);
    if (runs >= MOST_FRUITLESS_RUNS) throw keepsCrashing();
    if (runs < MOST_FRUITLESS_RUNS - 1) return;

    await this.#lastTry.acquire(task.user, signal);
    void untilProgress(journal).then(() => this.#lastTry.release());
  }
}

/** A program that does nothing until its start is stored, so that the run counts however soon it dies. */
export function onceStartIsStored(program: Program): Program {
  return { ...program, run: (run): Promise<unknown> => run.committed().then(() => program.run(run)) };
}

function fruitlessRuns(events: readonly StoredEvent[]): number {
  const since = events.findLastIndex(isProgress);
  return events.slice(since + 1).filter(({ type }) => type === 'task.started').length;
}

/** Resolves once progress is stored, or the run is over. */
async function untilProgress({ feed, events }: LiveJournal): Promise<void> {
  const subscription = feed.subscribe(events.length);
  let news = await subscription.next();
  while (news.length > 0 && !news.some(isProgress)) news = await subscription.next();
  feed.unsubscribe(subscription);
}

function isProgress({ type }: TaskEvent): boolean {
  return PROGRESS.test(type);
}

function keepsCrashing(): ReachError {
  return new ReachError({
    code: 'task_crashed',
    message: `The task was run ${MOST_FRUITLESS_RUNS} times in a row, and each time its process died or lost the store before a step ended.`,
    hint: 'Its last step, in `reach tasks show`, may crash the process or exhaust its memory. Mend that, then fork it.',
  });
}

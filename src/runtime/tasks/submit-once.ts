import { isDeepStrictEqual } from 'node:util';
import { ReachError } from '../../base/error.js';
import { Lines } from '../../base/lines.js';
import { digest } from '../../journal/chain.js';
import type { Submission } from '../../journal/task.js';
import type { Store } from '../../store/store.js';
import type { Program } from '../../task/execution.js';
import type { Scheduler } from '../../task/scheduler.js';

/** The submissions under way in this process, so that a repeat waits for the first instead of racing it. */
const underWay = new Lines();

/**
 * Submits a task unless its user has submitted one with this key, and gives the id of either.
 * The id is a digest of the user and the key, so the store's own uniqueness settles a race between processes,
 * and no crash can leave a key without its task.
 */
export function submitOnce(
  scheduler: Scheduler,
  submission: Submission,
  program: Program,
  key: string,
): Promise<string> {
  const id = digest(JSON.stringify([submission.speaker ?? submission.user, key])).slice(0, 24);
  return underWay.join(
    id,
    async () => (await earlier(scheduler.store, id, submission)) ?? submitAs(scheduler, id, submission, program),
  );
}

async function submitAs(scheduler: Scheduler, id: string, submission: Submission, program: Program): Promise<string> {
  const { store } = scheduler;
  try {
    const task = await scheduler.submit(submission, program, { id });
    // The message answered a question on its thread, so it has no task of its own.
    if (task !== id) await store.aliases.set(id, task);
    return task;
  } catch (error) {
    const lostRace = error instanceof ReachError && error.code === 'lease_lost';
    const winner = lostRace && (await earlier(store, id, submission));
    if (winner) return winner;
    throw error;
  }
}

async function earlier(store: Store, id: string, submission: Submission): Promise<string | undefined> {
  if (!(await store.tasks.get(id))) return store.aliases.get(id);
  const { first } = await store.journals.ends(id);
  if (isDeepStrictEqual(essence(first), essence(submission))) return id;
  throw new ReachError({
    code: 'idempotency_conflict',
    message: `This idempotency key was used for a different request, which became task ${id}.`,
    hint: 'Use a new key for a new request.',
  });
}

function essence({ agent, input, history, thread, context, model, images }: Submission): unknown[] {
  return [agent, input, history, thread, context, model, images?.length ?? 0];
}

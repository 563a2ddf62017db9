import { ReachError } from '../base/error.js';
import type { Run } from '../task/run.js';

/**
 * Whether several people speak on a task's thread, which its first task decides by naming a speaker.
 * Throws if a speaker joins a private thread, whose history may hold its owner's memories. Call it inside a step.
 */
export async function isSharedThread({ task, execution }: Run): Promise<boolean> {
  if (task.thread === undefined) return false;
  const { database, journals } = execution.store;
  const [opener] = await database.query<{ id: string }>(
    'SELECT id FROM tasks WHERE owner = ? AND thread = ? ORDER BY number LIMIT 1',
    ...[task.user, task.thread],
  );
  const { speaker } = opener && opener.id !== task.id ? (await journals.ends(opener.id)).first : task;
  if (speaker !== undefined || task.speaker === undefined) return speaker !== undefined;
  throw new ReachError({
    code: 'thread_private',
    message: `The thread "${task.thread}" began as a private one of "${task.user}", so nobody else may speak on it.`,
    hint: 'Start a new thread, and name a `speaker` from its first message on.',
  });
}

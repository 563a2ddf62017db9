import type { Database, Sql } from '../store/database.js';
import type { TaskRow } from '../store/tasks.js';
import { chainFault } from './chain-check.js';
import type { Checkpoints, Seal } from './checkpoints.js';
import { removeTasks } from './erase.js';
import { chainOf, ENDED, eventsIn, taskPages } from './records.js';
import { rowFault } from './row-check.js';
import { readSigned } from './signed.js';

const EXPIRED = `${ENDED} AND NOT EXISTS (SELECT 1 FROM events WHERE task = tasks.id AND at >= ?)`;
/** Spares the rest of a thread that someone takes up again while it is being erased. */
const NOT_TAKEN_UP = `COALESCE((SELECT created_at FROM tasks AS newest
  WHERE newest.owner = tasks.owner AND newest.thread = tasks.thread ORDER BY number DESC LIMIT 1), 0) < ?`;
/** An artifact's id or handle, wherever an event has it. */
const MENTION = /\b[0-9a-f]{12}(?=(?:[0-9a-f]{52})?\b)/g;

/** Erases the tasks that ended before a moment, and the artifacts that only they used. Gives the number of tasks. */
export async function prune(database: Database, checkpoints: Checkpoints, before: number): Promise<number> {
  const isErasable = await findErasable(database, checkpoints, before);
  const handles = new Map<string, Set<string>>();
  let erased = 0;

  for await (const page of taskPages(database, `${EXPIRED} AND ${NOT_TAKEN_UP}`, before, before)) {
    const tasks = page.filter(isErasable);
    for (const { id, owner } of tasks) {
      const own = handles.getOrInsertComputed(owner, () => new Set());
      for (const handle of (await chainOf(database, id)).flatMap(mentionsIn)) own.add(handle);
    }
    if (tasks.length > 0) await checkpoints.bury('retention', (sql) => removeTasks(sql, tasks));
    erased += tasks.length;
  }
  for (const [owner, own] of handles) await removeUnused(database, owner, own);
  return erased;
}

/** A thread goes whole or not at all: what is left of it would have lost its beginning, and with that its taint. */
async function findErasable(sql: Sql, checkpoints: Checkpoints, before: number): Promise<(task: TaskRow) => boolean> {
  const kept = new Set<string>();
  for await (const page of taskPages(sql, `thread IS NOT NULL AND NOT (${EXPIRED})`, before)) {
    for (const task of page) kept.add(threadOf(task));
  }

  const sound = new Set<string>();
  let seals: Map<string, Seal[]> | undefined;
  for await (const page of taskPages(sql, EXPIRED, before)) {
    for (const task of page.filter((each) => !kept.has(threadOf(each)))) {
      seals ??= (await readSigned(checkpoints)).seals;
      const rows = await chainOf(sql, task.id);
      // Otherwise backdating a task would be a way to have it destroyed, with a tombstone to say that all is well.
      const fault = chainFault(task.id, rows, seals.get(task.id) ?? []) ?? rowFault(task, eventsIn(rows));
      if (fault) kept.add(threadOf(task));
      else sound.add(task.id);
    }
  }
  return (task): boolean => sound.has(task.id) && !kept.has(threadOf(task));
}

/** A task on no thread is a thread of its own. */
function threadOf({ id, owner, thread }: TaskRow): string {
  return thread === null ? id : JSON.stringify([owner, thread]);
}

/** The long pass holds no lock. Only the tasks that may have changed since are read again under it. */
async function removeUnused(database: Database, owner: string, handles: Set<string>): Promise<void> {
  const spareUsed = async (sql: Sql, condition: string, value: number): Promise<void> => {
    for await (const page of taskPages(sql, `owner = ? AND ${condition}`, owner, value)) {
      for (const { id } of page) for (const used of (await chainOf(sql, id)).flatMap(mentionsIn)) handles.delete(used);
    }
  };
  const since = Date.now();
  await spareUsed(database, 'number > ?', 0);
  await database.transaction(async (sql) => {
    await sql.lock(`artifacts ${owner}`);
    await spareUsed(
      sql,
      '(SELECT at FROM events WHERE task = tasks.id ORDER BY seq DESC LIMIT 1) >= ?',
      since - 60_000,
    );
    for (const handle of handles) {
      await sql.execute('DELETE FROM artifacts WHERE owner = ? AND id >= ? AND id < ?', owner, handle, `${handle}g`);
    }
  });
}

function mentionsIn({ payload }: { payload: string }): string[] {
  return payload.match(MENTION) ?? [];
}

import type { Database, Sql } from '../store/database.js';
import type { TaskRow } from '../store/tasks.js';
import { deleteWebhooks } from '../store/webhooks.js';
import type { Checkpoints, Seal } from './checkpoints.js';
import { chainOf, taskPages } from './records.js';
import { readSigned } from './signed.js';
import { taskFault } from './verify.js';

const ENDED = "status IN ('completed', 'failed', 'cancelled')";
const EXPIRED = `${ENDED} AND NOT EXISTS (SELECT 1 FROM events WHERE task = tasks.id AND at >= ?)`;
/** Spares the rest of a thread that someone takes up again while it is being erased. */
const NOT_TAKEN_UP = `COALESCE((SELECT created_at FROM tasks AS newest
  WHERE newest.owner = tasks.owner AND newest.thread = tasks.thread ORDER BY number DESC LIMIT 1), 0) < ?`;
const OF_A_TASK = ['events', 'task_aliases', 'deliveries', 'memory_jobs'];
const OWNED = ['artifacts', 'profiles', 'api_keys', 'schedules'];
/** An artifact's id or handle, wherever an event has it. */
const MENTION = /\b[0-9a-f]{12}(?=(?:[0-9a-f]{52})?\b)/g;

/** Erases a user's tasks that have ended, with all else that the store has under their name. Gives the number of tasks. */
export async function eraseUser(database: Database, checkpoints: Checkpoints, user: string): Promise<number> {
  let erased = 0;
  for await (const page of taskPages(database, `owner = ? AND ${ENDED}`, user)) {
    await checkpoints.bury('user', (sql) => remove(sql, page));
    erased += page.length;
  }
  await database.transaction(async (sql) => {
    await deleteWebhooks(sql, 'owner = ?', user);
    for (const table of OWNED) await sql.execute(`DELETE FROM ${table} WHERE owner = ?`, user);
    await sql.execute('DELETE FROM thread_members WHERE member = ?', user);
  });
  return erased;
}

/** Erases the tasks that ended before a moment, and the artifacts that only they used. Gives the number of tasks. */
export async function prune(database: Database, checkpoints: Checkpoints, before: number): Promise<number> {
  const handles = new Map<string, Set<string>>();
  let seals: Map<string, Seal[]> | undefined;
  let erased = 0;

  for await (const page of expiredPages(database, before)) {
    seals ??= (await readSigned(checkpoints)).seals;
    const sound: TaskRow[] = [];
    for (const task of page) {
      const rows = await chainOf(database, task.id);
      // Otherwise backdating a task would be a way to have it destroyed, with a tombstone to say that all is well.
      if (taskFault(task, rows, seals.get(task.id) ?? [])) continue;
      sound.push(task);
      const own = handles.get(task.owner) ?? new Set();
      handles.set(task.owner, own);
      for (const handle of rows.flatMap(mentionsIn)) own.add(handle);
    }
    if (sound.length > 0) await checkpoints.bury('retention', (sql) => remove(sql, sound));
    erased += sound.length;
  }
  for (const [owner, own] of handles) await removeUnused(database, owner, own);
  return erased;
}

/** A thread goes whole or not at all: what is left of it would have lost its beginning, and with that its taint. */
async function* expiredPages(sql: Sql, before: number): AsyncGenerator<TaskRow[]> {
  const keyOf = ({ owner, thread }: TaskRow): string => JSON.stringify([owner, thread]);
  const inUse = new Set<string>();
  for await (const page of taskPages(sql, `thread IS NOT NULL AND NOT (${EXPIRED})`, before)) {
    for (const task of page) inUse.add(keyOf(task));
  }
  for await (const page of taskPages(sql, `${EXPIRED} AND ${NOT_TAKEN_UP}`, before, before)) {
    yield page.filter((task) => !inUse.has(keyOf(task)));
  }
}

async function remove(sql: Sql, tasks: TaskRow[]): Promise<Seal[]> {
  const tombstones: Seal[] = [];
  for (const { id } of tasks) {
    const select = 'SELECT seq, hash FROM events WHERE task = ? ORDER BY seq DESC LIMIT 1';
    const [last] = await sql.query<{ seq: number; hash: string }>(select, id);
    tombstones.push([id, last?.seq ?? 0, last?.hash ?? '']);
  }
  const ids = tasks.map(({ id }) => id);
  const among = `IN (${ids.map(() => '?').join()})`;
  for (const table of OF_A_TASK) await sql.execute(`DELETE FROM ${table} WHERE task ${among}`, ...ids);
  await sql.execute(`DELETE FROM webhooks WHERE scope ${among}`, ...ids.map((id) => `task:${id}`));
  await sql.execute(`DELETE FROM tasks WHERE id ${among}`, ...ids);
  return tombstones;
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

import type { Database, Sql } from '../store/database.js';
import type { TaskRow } from '../store/tasks.js';
import { deleteWebhooks } from '../store/webhooks.js';
import type { Checkpoints, Seal } from './checkpoints.js';
import { ENDED, taskPages } from './records.js';

const OF_A_TASK = ['events', 'task_aliases', 'deliveries', 'memory_jobs'];
const OWNED = ['artifacts', 'profiles', 'api_keys', 'schedules'];

/** Erases a user's tasks that have ended, with all else that the store has under their name. Gives the number of tasks. */
export async function eraseUser(database: Database, checkpoints: Checkpoints, user: string): Promise<number> {
  let erased = 0;
  for await (const page of taskPages(database, `owner = ? AND ${ENDED}`, user)) {
    await checkpoints.bury('user', (sql) => removeTasks(sql, page));
    erased += page.length;
  }
  await database.transaction(async (sql) => {
    await deleteWebhooks(sql, 'owner = ?', user);
    for (const table of OWNED) await sql.execute(`DELETE FROM ${table} WHERE owner = ?`, user);
    await sql.execute('DELETE FROM thread_members WHERE member = ?', user);
  });
  return erased;
}

/** Deletes tasks with all that hangs on them, and gives their tombstones. */
export async function removeTasks(sql: Sql, tasks: TaskRow[]): Promise<Seal[]> {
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

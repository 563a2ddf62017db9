import type { Sql } from './database.js';

/** What the id of a shared thread starts with. */
export const SHARED = 'shared:';

/** A condition on `tasks`: the user owns the task, or is in the shared thread that does. */
export const VISIBLE = '(tasks.owner = ? OR tasks.owner IN (SELECT thread FROM thread_members WHERE member = ?))';

/** Whether a user may see what `owner` has: it is their own, or that of a shared thread which they are in. */
export async function mayAccess(sql: Sql, user: string, owner: string): Promise<boolean> {
  if (user === owner) return true;
  const rows = await sql.query('SELECT 1 FROM thread_members WHERE thread = ? AND member = ?', owner, user);
  return rows.length > 0;
}

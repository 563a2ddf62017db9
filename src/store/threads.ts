import { allOf } from './condition.js';
import type { Database } from './database.js';
import { VISIBLE } from './members.js';
import { deleteWebhooks } from './webhooks.js';

/** A conversation, as a list shows it. */
export interface Thread {
  id: string;
  /** Who owns its tasks. A shared thread is its own user. */
  user: string;
  /** The start of its first message. */
  title: string;
  /** The agent of its latest task. */
  agent: string;
  tasks: number;
  updatedAt: number;
}

/** A thread that several users talk in. It has a workspace and a memory of its own, and none of any member's. */
export interface SharedThread {
  id: string;
  title: string;
  creator: string;
  members: string[];
  createdAt: number;
}

/** `first` is the id of its first task, and `last` the number of its last. */
type ThreadRow = Omit<Thread, 'title'> & { first: string; last: number };

const JOIN = 'INSERT INTO thread_members VALUES (?, ?) ON CONFLICT DO NOTHING';

/** Finds threads, and keeps the members of those that are shared. */
export class Threads {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Those that a user may see, or all, most recently used first, from before the task with number `before`. */
  list(user: string | undefined, limit: number, before: number): Promise<ThreadRow[]> {
    const { sql, values } = allOf({ [VISIBLE]: user });
    return this.#database.query(
      `SELECT newest.thread AS id, newest.owner AS "user", newest.agent, newest.created_at AS "updatedAt",
              spans.tasks, spans.last, oldest.id AS first
       FROM (SELECT MIN(number) AS first, MAX(number) AS last, COUNT(*) AS tasks FROM tasks
             WHERE thread IS NOT NULL AND ${sql}
             GROUP BY owner, thread HAVING MAX(number) < ? ORDER BY MAX(number) DESC LIMIT ?) AS spans
       JOIN tasks AS newest ON newest.number = spans.last
       JOIN tasks AS oldest ON oldest.number = spans.first
       ORDER BY spans.last DESC`,
      ...[...values, before, limit],
    );
  }

  /** The shared threads, newest first: all, those that a user is in, or the one of them with an id. */
  async shared(user?: string, id?: string): Promise<SharedThread[]> {
    const { sql, values } = allOf({ 'id IN (SELECT thread FROM thread_members WHERE member = ?)': user, 'id = ?': id });
    const rows = await this.#database.query<Omit<SharedThread, 'members'>>(
      `SELECT id, title, creator, created_at AS "createdAt" FROM shared_threads WHERE ${sql} ORDER BY created_at DESC`,
      ...values,
    );
    return Promise.all(rows.map(async (row) => ({ ...row, members: await this.#membersOf(row.id) })));
  }

  share({ id, title, creator, members }: Omit<SharedThread, 'createdAt'>): Promise<void> {
    return this.#database.transaction(async (sql) => {
      await sql.execute('INSERT INTO shared_threads VALUES (?, ?, ?, ?)', id, title, creator, Date.now());
      for (const member of members) await sql.execute(JOIN, id, member);
    });
  }

  async join(thread: string, member: string): Promise<void> {
    await this.#database.execute(JOIN, thread, member);
  }

  /** The member's pushes of its tasks go too. */
  leave(thread: string, member: string): Promise<void> {
    return this.#database.transaction(async (sql) => {
      await sql.execute('DELETE FROM thread_members WHERE thread = ? AND member = ?', thread, member);
      const pushes = "owner = ? AND scope IN (SELECT 'task:' || id FROM tasks WHERE owner = ?)";
      await deleteWebhooks(sql, pushes, member, thread);
    });
  }

  async #membersOf(thread: string): Promise<string[]> {
    const select = 'SELECT member FROM thread_members WHERE thread = ? ORDER BY member';
    return (await this.#database.query<{ member: string }>(select, thread)).map(({ member }) => member);
  }
}

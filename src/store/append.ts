import type { StoredEvent } from '../journal/events.js';
import { summaryOf } from '../journal/summary.js';
import { isFinal, type TaskStatus } from '../journal/task.js';
import type { Sql } from './database.js';
import { announce, IS_ANNOUNCED } from './outbox.js';

/** The right to append to a task's journal. A later epoch voids it. */
export interface Lease {
  task: string;
  user: string;
  holder: string;
  epoch: number;
}

/** An event with its payload serialised and its place in the chain. */
export interface Entry {
  event: StoredEvent;
  payload: string;
  hash: string;
}

/** What one task adds in one commit. */
export interface Append {
  lease: Lease;
  agent: string;
  thread: string | undefined;
  entries: Entry[];
  /** The task's whole journal, which at the end of a run ends with these entries. */
  events: readonly StoredEvent[];
  artifacts: { id: string; content: string }[];
}

/** `stale`: nothing was written. `answered`: the task was about to wait, but has mail, so the lease is kept. */
export type AppendResult = 'stored' | 'stale' | 'answered';

/** Appends events under a lease, and brings the tables that index the journal in line with them. */
export async function append(sql: Sql, added: Append): Promise<AppendResult> {
  const { lease, entries, artifacts } = added;
  const first = entries[0]?.event;
  const ours = first?.type === 'task.submitted' ? await createTask(sql, lease, first) : await holds(sql, lease);
  if (!ours) return 'stale';

  for (const { id, content } of artifacts) {
    const bytes = Buffer.from(content);
    await sql.execute('INSERT INTO artifacts VALUES (?, ?, ?) ON CONFLICT DO NOTHING', lease.user, id, bytes);
  }

  for (const { event, payload, hash } of entries) {
    const { seq, at, type, path } = event;
    await sql.execute(INSERT_EVENT, lease.task, seq, at, type, path, payload, hash);
    if (isIndexed(event) && !(await indexEvent(sql, added, event))) return 'answered';
  }
  return 'stored';
}

/** Whether an event may change the tables that index the journal. */
export function isIndexed({ type, copied }: StoredEvent): boolean {
  return INDEXED.test(type) && !copied;
}

/** Makes those changes. Gives false for a task that was about to wait, which is its run's last event, but has mail. */
export async function indexEvent(sql: Sql, added: Append, event: StoredEvent): Promise<boolean> {
  const { lease } = added;
  if (event.type === 'task.waiting' && (await hasMail(sql, lease.task))) return false;
  await index(sql, added, event);
  if (IS_ANNOUNCED.has(event.type)) await announce(sql, lease, event);
  return true;
}

/** Holds back appends to a task until this transaction ends. */
export async function lockTask(sql: Sql, task: string): Promise<void> {
  await sql.execute('UPDATE tasks SET epoch = epoch WHERE id = ?', task);
}

const INDEXED = /^(task|approval|question)\./;
const INSERT_EVENT = 'INSERT INTO events (task, seq, at, type, path, payload, hash) VALUES (?, ?, ?, ?, ?, ?, ?)';

/** Gives false if the id is taken, by the same request sent to another process. */
async function createTask(sql: Sql, lease: Lease, event: StoredEvent<'task.submitted'>): Promise<boolean> {
  const created = await sql.execute(
    `INSERT INTO tasks (id, owner, agent, thread, origin, status, holder, epoch, created_at)
     VALUES (?, ?, ?, ?, ?, 'queued', ?, ?, ?) ON CONFLICT DO NOTHING`,
    ...[lease.task, event.user, event.agent, event.thread ?? null, event.origin, lease.holder, lease.epoch, event.at],
  );
  return created === 1;
}

async function holds(sql: Sql, { task, epoch }: Lease): Promise<boolean> {
  const rows = await sql.query('SELECT 1 FROM tasks WHERE id = ? AND epoch = ?', task, epoch);
  return rows.length > 0;
}

async function hasMail(sql: Sql, task: string): Promise<boolean> {
  const rows = await sql.query('SELECT 1 FROM inbox WHERE task = ? AND answer IS NOT NULL LIMIT 1', task);
  return rows.length > 0;
}

function index(sql: Sql, added: Append, event: StoredEvent): Promise<unknown> | undefined {
  const { task } = added.lease;
  switch (event.type) {
    case 'task.started':
      return sql.execute("UPDATE tasks SET status = 'running', stopped_at = NULL, summary = NULL WHERE id = ?", task);
    case 'task.waiting':
      return release(sql, added, 'waiting', event);
    case 'task.interrupted':
      return release(sql, added, 'queued', event);
    case 'task.finished':
      return release(sql, added, event.status, event);
    case 'approval.requested':
      return sql.execute("INSERT INTO inbox VALUES (?, ?, ?, 'approval', NULL)", event.id, task, event.seq);
    case 'question.asked':
      return sql.execute("INSERT INTO inbox VALUES (?, ?, ?, 'question', NULL)", event.id, task, event.seq);
    case 'approval.answered':
    case 'question.answered':
      return sql.execute('DELETE FROM inbox WHERE id = ?', event.id);
    default:
      return undefined;
  }
}

/** Gives up the lease with a run's last event. */
async function release(
  sql: Sql,
  { lease: { task }, events }: Append,
  status: TaskStatus,
  { at, tainted }: { at: number; tainted?: true },
): Promise<void> {
  await sql.execute(
    'UPDATE tasks SET status = ?, tainted = ?, stopped_at = ?, summary = ?, holder = NULL, epoch = epoch + 1 WHERE id = ?',
    ...[status, tainted ? 1 : 0, at, JSON.stringify(summaryOf(task, events)), task],
  );
  if (isFinal(status)) await sql.execute('DELETE FROM inbox WHERE task = ?', task);
}

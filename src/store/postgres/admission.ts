import type { ReachError } from '../../base/error.js';
import type { StoredEvent } from '../../journal/events.js';
import type { Lease } from '../append.js';
import { type Bounds, Shares, senderOf } from '../shares.js';
import { columnsOf, type Statements } from './statements.js';

/** A task's first event, under the lease that it is written with. */
export interface Arrival {
  lease: Lease;
  event: StoredEvent<'task.submitted'>;
}

const BACKLOG = `SELECT sender, count(*) AS tasks, min(turn) FILTER (WHERE status = 'queued') AS next, max(turn) AS last
  FROM tasks WHERE status IN ('queued', 'running') GROUP BY sender`;
const SLOTS = 'SELECT COALESCE(sum(slots), 0) AS slots FROM live_nodes';
const CREATE = `INSERT INTO tasks (id, owner, agent, thread, origin, holder, created_at, sender, turn, status, epoch)
  SELECT *, 'queued', 1 FROM unnest(
    ?::text[], ?::text[], ?::text[], ?::text[], ?::text[], ?::text[], ?::bigint[], ?::text[], ?::bigint[])
  ON CONFLICT DO NOTHING RETURNING id`;

/**
 * Creates the tasks that the cluster has room for. The caller holds the one lock on admission, so the bounds are exact
 * and tasks are numbered in the order of their commits. Says for each whether it was created, or why it was refused.
 */
export async function admit(sql: Statements, arrivals: Arrival[], bounds: Bounds): Promise<(boolean | ReachError)[]> {
  const [backlog, [workers]] = await Promise.all([
    sql.query<{ sender: string; tasks: number; next: number | null; last: number }>(BACKLOG),
    sql.query<{ slots: number }>(SLOTS),
  ]);
  // A node that is about to start working has not said so yet.
  const shares = new Shares({ ...bounds, runningTasks: workers?.slots || bounds.runningTasks });
  for (const { sender, tasks } of backlog) shares.add({ user: sender }, tasks);

  // Senders take turns: a task goes behind its sender's last, or else behind the one that is next to start.
  const lastTurns = new Map(backlog.map(({ sender, last }) => [sender, last]));
  const soonest = backlog.reduce((least, { next }) => Math.min(least, next ?? least), Infinity);
  const rows: (string | number | null)[][] = [];
  const refusals = arrivals.map(({ lease, event }) => {
    const refusal = shares.refusal(event);
    if (refusal) return refusal;
    shares.add(event, 1);
    const sender = senderOf(event);
    const turn = Math.max(lastTurns.get(sender) ?? 0, soonest === Infinity ? 0 : soonest) + 1;
    lastTurns.set(sender, turn);
    const holder = event.origin === 'cli' ? lease.holder : null;
    rows.push([
      lease.task,
      event.user,
      event.agent,
      event.thread ?? null,
      event.origin,
      holder,
      event.at,
      sender,
      turn,
    ]);
    return undefined;
  });

  const created = rows.length > 0 ? await sql.query<{ id: string }>(CREATE, ...columnsOf(rows)) : [];
  const ids = new Set(created.map(({ id }) => id));
  return arrivals.map(({ lease }, position) => refusals[position] ?? ids.delete(lease.task));
}

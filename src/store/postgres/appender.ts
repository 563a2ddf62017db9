import { ReachError } from '../../base/error.js';
import type { StoredEvent } from '../../journal/events.js';
import { type Append, indexEvent, isIndexed } from '../append.js';
import type { Parameter } from '../database.js';
import type { Appender, Committed } from '../group-commit.js';
import type { Bounds } from '../shares.js';
import { type Arrival, admit } from './admission.js';
import type { PostgresDatabase } from './database.js';
import type { Queue } from './queue.js';
import { columnsOf, type Statements } from './statements.js';

/** Each task may take a lock, and the server has room for some thousands in all. */
const MOST_AT_ONCE = 256;

/** The event before must be there too: a standby that was promoted may lack what its primary had acknowledged. */
const LEASES = `SELECT id, epoch, (SELECT max(seq) FROM events WHERE task = id) AS seq
  FROM tasks WHERE id = ANY(?) ORDER BY id FOR UPDATE`;
const INSERT_EVENTS = `INSERT INTO events (task, seq, at, type, path, payload, hash)
  SELECT * FROM unnest(?::text[], ?::bigint[], ?::bigint[], ?::text[], ?::text[], ?::text[], ?::text[])`;
/** Holds back only a clean-up of these users' artifacts, which must see every event that mentions one. */
const SHARE_LOCKS = 'SELECT pg_advisory_xact_lock_shared(hashtextextended(name, 0)) FROM unnest(?::text[]) AS name';
const INSERT_ARTIFACTS = `INSERT INTO artifacts (owner, id, content)
  SELECT * FROM unnest(?::text[], ?::text[], ?::bytea[]) ORDER BY 1, 2 ON CONFLICT DO NOTHING`;
const NEXT_ON_THREADS = `SELECT (SELECT id FROM tasks WHERE owner = ended.owner AND thread = ended.thread AND origin <> 'cli'
    AND status IN ('queued', 'running', 'waiting') ORDER BY number LIMIT 1) AS id
  FROM tasks AS ended WHERE id = ANY(?) AND thread IS NOT NULL`;

/** Appends a group's events in a few round trips, however many tasks it has, and enqueues the tasks that became ready. */
export function postgresAppender(database: PostgresDatabase, queue: Queue, bounds: Bounds): Appender {
  async function commit(appends: Append[]): Promise<Committed[]> {
    try {
      return await database.transaction(async (sql) => {
        const results = await appendAll(sql, appends, bounds);
        const stored = appends.filter((_, position) => results[position] === 'stored');
        await queue.enqueue(sql, await readyAfter(sql, stored));
        return results;
      });
    } catch (error) {
      if (appends.length === 1) return [error as Error];
      // What PostgreSQL cannot hold of one task must not stop the rest.
      return (await Promise.all(appends.map((each) => commit([each])))).flat();
    }
  }

  return async (appends): Promise<Committed[]> => {
    const results: Committed[] = [];
    for (let start = 0; start < appends.length; start += MOST_AT_ONCE) {
      results.push(...(await commit(appends.slice(start, start + MOST_AT_ONCE))));
    }
    return results;
  };
}

async function appendAll(sql: Statements, appends: Append[], bounds: Bounds): Promise<Committed[]> {
  const [, rights] = await Promise.all([sql.lock(...appends.flatMap(locksOf)), rightsOf(sql, appends, bounds)]);
  const ours = appends.filter((each) => rights.get(each) === true);
  const [, ...results] = await Promise.all([
    insert(sql, ours),
    ...appends.map((each) => {
      const right = rights.get(each);
      if (right instanceof ReachError) return right;
      return right ? index(sql, each) : ('stale' as const);
    }),
  ]);
  return results;
}

/** A task that joins a thread and one that leaves it must see each other, or the newcomer would never be enqueued. */
function locksOf(append: Append): string[] {
  const { lease, thread } = append;
  const arrives = arrivalOf(append) !== undefined;
  const locks = arrives ? ['admission'] : [];
  if (thread !== undefined && (arrives || ends(append))) locks.push(`thread ${JSON.stringify([lease.user, thread])}`);
  return locks;
}

/** Whether each may be written: it creates a task, or its lease holds. The rows stay locked until the commit. */
async function rightsOf(
  sql: Statements,
  appends: Append[],
  bounds: Bounds,
): Promise<Map<Append, boolean | ReachError>> {
  const arriving = appends.filter(arrivalOf);
  const continuing = appends.filter((each) => !arrivalOf(each));
  const ids = continuing.map(({ lease }) => lease.task);
  const [rows, admitted] = await Promise.all([
    ids.length > 0 ? sql.query<{ id: string; epoch: number; seq: number }>(LEASES, ids) : [],
    arriving.length > 0 ? admit(sql, arriving.map(arrivalOf) as Arrival[], bounds) : [],
  ]);

  const rights = new Map(arriving.map((each, position) => [each, admitted[position] ?? false]));
  const byId = new Map(rows.map((row) => [row.id, row]));
  for (const each of continuing) {
    const row = byId.get(each.lease.task);
    const first = each.entries[0]?.event;
    rights.set(each, row?.epoch === each.lease.epoch && (!first || first.seq === row.seq + 1));
  }
  return rights;
}

async function insert(sql: Statements, appends: Append[]): Promise<void> {
  const events = appends.flatMap(({ lease, entries }) =>
    entries.map(({ event: { seq, at, type, path }, payload, hash }) => [
      lease.task,
      seq,
      at,
      type,
      path,
      payload,
      hash,
    ]),
  );
  const artifacts = new Map<string, Parameter[]>();
  for (const { lease, artifacts: kept } of appends) {
    for (const { id, content } of kept) artifacts.set(`${id} ${lease.user}`, [lease.user, id, Buffer.from(content)]);
  }
  const owners = [...artifacts.values()].map(([owner]) => `artifacts ${owner}`);
  await Promise.all([
    events.length > 0 && sql.execute(INSERT_EVENTS, ...columnsOf(events)),
    artifacts.size > 0 && sql.execute(SHARE_LOCKS, [...new Set(owners)]),
    artifacts.size > 0 && sql.execute(INSERT_ARTIFACTS, ...columnsOf([...artifacts.values()])),
  ]);
}

async function index(sql: Statements, added: Append): Promise<'stored' | 'answered'> {
  for (const { event } of added.entries) {
    if (isIndexed(event) && !(await indexEvent(sql, added, event))) return 'answered';
  }
  return 'stored';
}

/** The tasks that may now start: the new ones, and the next on each thread whose task has ended. */
async function readyAfter(sql: Statements, stored: Append[]): Promise<string[]> {
  const ended = stored.filter((each) => each.thread !== undefined && ends(each)).map(({ lease }) => lease.task);
  const next = ended.length > 0 ? await sql.query<{ id: string | null }>(NEXT_ON_THREADS, ended) : [];
  return [...stored.filter(arrivalOf).map(({ lease }) => lease.task), ...next.flatMap(({ id }) => id ?? [])];
}

function arrivalOf({ lease, entries }: Append): Arrival | undefined {
  const event: StoredEvent | undefined = entries[0]?.event;
  return event?.type === 'task.submitted' ? { lease, event } : undefined;
}

function ends({ entries }: Append): boolean {
  return entries.at(-1)?.event.type === 'task.finished';
}

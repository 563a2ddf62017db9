import { PgBoss } from 'pg-boss';
import type { Sql } from '../database.js';
import type { Statements } from './statements.js';

/** A task that a worker should look at. The lease decides who runs it, so a job too many does no harm. */
export interface Job {
  id: string;
  retryCount: number;
  data: { task: string };
  groupId?: string | null;
}

const QUEUE = 'tasks';
const DAY_SECONDS = 86_400;
const LARGEST_INTEGER = 2 ** 31 - 1;

const QUEUE_OPTIONS = {
  // The least that pg-boss allows. A job whose worker is silent for this long goes to another.
  heartbeatSeconds: 10,
  expireInSeconds: DAY_SECONDS - 1,
  retryLimit: LARGEST_INTEGER,
  retentionSeconds: 3650 * DAY_SECONDS,
  warningQueueSize: LARGEST_INTEGER,
};

/**
 * Those of some tasks that a worker could start. A thread has a job only for its oldest task, and that task's end
 * enqueues the next. Tasks from a terminal run in the process that they came from. The payload is read as text,
 * since PostgreSQL's JSON refuses one that holds a NUL.
 */
const READY = `SELECT id, turn,
    (SELECT md5(agent || COALESCE(substring(payload FROM '"needs":\\[[^]]*]'), '')) FROM events WHERE task = id AND seq = 1) AS kind
  FROM tasks WHERE id = ANY(?) AND status IN ('queued', 'running') AND origin <> 'cli' AND NOT EXISTS (
    SELECT 1 FROM tasks AS earlier WHERE earlier.owner = tasks.owner AND earlier.thread = tasks.thread
    AND earlier.number < tasks.number AND earlier.origin <> 'cli' AND earlier.status IN ('queued', 'running', 'waiting'))`;

/** Hands tasks to workers, through pg-boss. */
export class Queue {
  readonly #boss: PgBoss;

  /** One that `supervises` also takes back the jobs of workers that have gone silent. */
  constructor(url: string, supervises: boolean) {
    this.#boss = new PgBoss({
      connectionString: url,
      application_name: 'agent-reach queue',
      max: 3,
      connectionTimeoutMillis: 5000,
      schedule: false,
      registerInstance: false,
      supervise: supervises,
      superviseIntervalSeconds: 1,
      monitorIntervalSeconds: 1,
    });
    // These are its rounds failing in an outage. The next round tries again.
    this.#boss.on('error', () => {});
  }

  async start(): Promise<void> {
    await this.#boss.start();
    await this.#boss.createQueue(QUEUE, QUEUE_OPTIONS);
    // Loads what pg-boss knows of the queue, which it would otherwise do in the middle of a transaction.
    await this.#boss.insert(QUEUE, []);
  }

  /** Adds a job for each of these tasks that is ready, in the transaction that `sql` belongs to. */
  async enqueue(transaction: Sql, tasks: readonly string[], startAfter?: number): Promise<void> {
    if (tasks.length === 0) return;
    const sql = transaction as Statements;
    const ready = await sql.query<{ id: string; turn: number; kind: string }>(READY, tasks);
    if (ready.length === 0) return;
    const jobs = ready.map(({ id, turn, kind }) => {
      return { data: { task: id }, priority: -Math.min(turn, LARGEST_INTEGER), group: { id: kind }, startAfter };
    });
    await this.#boss.insert(QUEUE, jobs, { db: { executeSql: (text, values) => sql.client.query(text, values) } });
  }

  /** Takes up to `count` jobs. A job's `groupId` stands for its task's agent and tools. */
  fetch(count: number, ignoreGroups: string[]): Promise<Job[]> {
    return this.#boss.fetch(QUEUE, { batchSize: count, ignoreGroups });
  }

  /** Keeps jobs from going to another worker. */
  async touch(jobs: Job[]): Promise<void> {
    if (jobs.length > 0) await this.#boss.touch(QUEUE, jobs);
  }

  /** Leaves alone any that has gone to another worker. */
  async remove(jobs: Job[]): Promise<void> {
    if (jobs.length > 0) await this.#boss.deleteJob(QUEUE, jobs);
  }

  close(): Promise<void> {
    return this.#boss.stop({ graceful: false });
  }
}

import { messageOf } from '../../base/error.js';
import { sleep } from '../../base/sleep.js';
import { warn } from '../../base/warn.js';
import type { StoredEvent } from '../../journal/events.js';
import type { Backlog, Change, RecentFilter, Worker } from '../../store/activity.js';
import type { Store } from '../../store/store.js';
import type { Overview, OverviewQuery } from '../reports/overview-schema.js';
import type { Actor } from '../request.js';
import { type Page, pageOf } from './task-list.js';

const POLL_MS = 300;
/** An event is stamped before it is committed, perhaps by another machine's clock, so each look goes back a little. */
const OVERLAP_MS = 2000;
/** The most time that one look covers, which bounds what a reader who fell behind can make us hold. */
const STRIDE_MS = 5000;

type RecentQuery = RecentFilter & { after?: string; limit: number };

/** `reach.activity`: what all tasks are doing. */
export class Activity {
  readonly #store: Store;

  /** @internal */
  constructor(store: Store) {
    this.#store = store;
  }

  /** Calls `listener` with each event that this runtime commits, until the function that it gives is called. */
  listen(listener: (event: StoredEvent, task: { id: string; user: string; agent: string }) => void): () => void {
    return this.#store.commits.listen(({ lease, agent, entries }) => {
      for (const { event } of entries) {
        try {
          listener(event, { id: lease.task, user: lease.user, agent });
        } catch (error) {
          warn('listener_failed', `An activity listener threw: ${messageOf(error)}`);
        }
      }
    });
  }

  /** The changes from about now on, in any process that shares the store, until the signal aborts. */
  async *changes({ user, signal }: Actor & { signal: AbortSignal }): AsyncGenerator<Change, void> {
    let seen = new Set<string>();
    for (let reached = Date.now(); !signal.aborted; await sleep(POLL_MS, signal).catch(() => {})) {
      const from = reached - OVERLAP_MS;
      reached = Math.min(Date.now(), reached + STRIDE_MS);
      const changes = await this.#store.activity.between(from, reached, user);
      yield* changes.filter((change) => !seen.has(keyOf(change)));
      seen = new Set(changes.map(keyOf));
    }
  }

  /** @internal The ids of tasks by their last change, newest first, and how many there are in all. */
  async recent({ after, limit, ...filter }: RecentQuery): Promise<Page<string> & { total: number }> {
    const { rows, total } = await this.#store.activity.recent(filter, limit + 1, after?.split('-').map(Number));
    const { items, next } = pageOf(rows, limit, ({ at, number }) => `${at}-${number}`);
    return { items: items.map(({ id }) => id), next, total };
  }

  /** How many tasks are in each unfinished status, over all processes. */
  backlog(): Promise<Backlog> {
    return this.#store.activity.backlog();
  }

  /** What the tasks of the last hours did, over time and by agent, model and user. */
  async overview(query: OverviewQuery = {}): Promise<Overview> {
    const { overviewOf } = await import('../reports/overview.js');
    return overviewOf(this.#store.database, query);
  }

  /** The live nodes on PostgreSQL, with the tasks that each is running. The embedded store has none. */
  async workers(): Promise<Worker[]> {
    return this.#store.cluster ? this.#store.activity.workers() : [];
  }
}

function keyOf({ taskId, seq }: Change): string {
  return `${taskId}/${seq}`;
}

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { StoredEvent } from '../journal/events.js';
import { type Append, type AppendResult, append } from './append.js';
import type { Database } from './database.js';

/** A journal with something to commit. */
export interface Writer {
  /** Hands over everything that has gathered since the last call. */
  take(): Append;
  stored(result: AppendResult): void;
  failed(error: unknown): void;
}

/** Commits what all tasks have appended in one transaction for each turn of the event loop. */
export class GroupCommit {
  readonly #database: Database;
  readonly #listeners = new Set<(committed: Append) => void>();
  #waiting = new Set<Writer>();
  #flushing: Promise<void> | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Puts a writer into the next commit. */
  enlist(writer: Writer): void {
    this.#waiting.add(writer);
    this.#flushing ??= this.#flush();
  }

  /** Tells `listener`, which must not throw, of all that is committed, until the function that this gives is called. */
  listen(listener: (committed: Append) => void): () => void {
    this.#listeners.add(listener);
    return (): void => void this.#listeners.delete(listener);
  }

  /** Resolves once nothing is left to commit. */
  async idle(): Promise<void> {
    await this.#flushing;
  }

  async #flush(): Promise<void> {
    while (this.#waiting.size > 0) {
      await nextTurn();
      const writers = [...this.#waiting];
      this.#waiting = new Set();
      await this.#commit(writers);
    }
    this.#flushing = undefined;
  }

  async #commit(writers: Writer[]): Promise<void> {
    const appends = writers.map((writer) => writer.take());
    const toDisk = appends.some(({ entries }) => entries.some(({ event }) => mustSurvivePowerLoss(event)));
    const results: AppendResult[] = [];
    try {
      await this.#database.transaction(
        async (sql) => {
          for (const each of appends) results.push(await append(sql, each));
        },
        toDisk ? 'disk' : 'process',
      );
    } catch (error) {
      for (const writer of writers) writer.failed(error);
      return;
    }
    for (const [position, writer] of writers.entries()) writer.stored(results[position] as AppendResult);
    for (const listener of this.#listeners) {
      for (const [position, each] of appends.entries()) if (results[position] !== 'stale') listener(each);
    }
  }
}

/** What a user was told, and what the world may have seen. Anything else can be done again if it is lost. */
function mustSurvivePowerLoss(event: StoredEvent): boolean {
  switch (event.type) {
    case 'task.submitted':
    case 'task.waiting':
    case 'task.finished':
    case 'approval.requested':
    case 'question.asked':
    case 'undo.saved':
      return true;
    case 'tool.started':
      return event.effect !== 'read';
    default:
      return false;
  }
}

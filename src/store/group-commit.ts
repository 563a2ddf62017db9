import { setImmediate as nextTurn } from 'node:timers/promises';
import type { StoredEvent } from '../journal/events.js';
import { type Append, type AppendResult, append } from './append.js';
import type { Database } from './database.js';

const WRITERS_A_TURN = 2;
const MOST_TURNS = 64;

/** A journal with something to commit. */
export interface Writer {
  /** Hands over everything that has gathered since the last call. */
  take(): Append;
  stored(result: AppendResult): void;
  failed(error: unknown): void;
}

/** What came of one task's part in a commit. */
export type Committed = AppendResult | Error;

/** Commits a group of appends, and says what came of each. */
export type Appender = (appends: Append[]) => Promise<Committed[]>;

/** Commits what all tasks have appended meanwhile in one transaction. */
export class GroupCommit {
  readonly #appender: Appender;
  readonly #listeners = new Set<(committed: Append) => void>();
  #waiting = new Set<Writer>();
  #flushing: Promise<void> | undefined;

  constructor(appender: Appender) {
    this.#appender = appender;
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
      await this.#gather();
      const writers = [...this.#waiting];
      this.#waiting = new Set();
      await this.#commit(writers);
    }
    this.#flushing = undefined;
  }

  /**
   * Node lets in one new connection for each turn of the event loop, and the turn of a big commit is long. So the
   * bigger the group, the more turns go by before it, or a busy server would leave newcomers waiting for seconds.
   */
  async #gather(): Promise<void> {
    for (let turn = 0; turn < Math.min(this.#waiting.size / WRITERS_A_TURN, MOST_TURNS); turn++) await nextTurn();
  }

  async #commit(writers: Writer[]): Promise<void> {
    const appends = writers.map((writer) => writer.take());
    const results = await this.#appender(appends).catch((error: Error) => appends.map(() => error));
    for (const [position, writer] of writers.entries()) {
      const result = results[position] as Committed;
      if (typeof result === 'string') writer.stored(result);
      else writer.failed(result);
    }
    const written = appends.filter((_, position) => results[position] === 'stored' || results[position] === 'answered');
    for (const listener of this.#listeners) for (const each of written) listener(each);
  }
}

/** Appends a group task by task, which is quickest where a statement costs no round trip. */
export function plainAppender(database: Database): Appender {
  return (appends): Promise<Committed[]> => {
    const toDisk = appends.some(({ entries }) => entries.some(({ event }) => mustSurvivePowerLoss(event)));
    return database.transaction(
      async (sql) => {
        const results: AppendResult[] = [];
        for (const each of appends) results.push(await append(sql, each));
        return results;
      },
      toDisk ? 'disk' : 'process',
    );
  };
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

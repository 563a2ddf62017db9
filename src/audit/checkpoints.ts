import { messageOf } from '../base/error.js';
import { Lines } from '../base/lines.js';
import { warn } from '../base/warn.js';
import { digest } from '../journal/chain.js';
import type { Append } from '../store/append.js';
import type { Database, Sql } from '../store/database.js';
import type { Signer } from './signer.js';

/** A place in a task's journal, with the hash of the chain there. */
export type Seal = [task: string, seq: number, hash: string];

/** What is signed. This is a stored format. */
export interface Checkpoint {
  number: number;
  at: number;
  /** The digest of the checkpoint before. */
  previous: string;
  seals: Seal[];
  /** Tombstones: the tasks that were erased, each as it then stood. */
  erased?: { why: 'retention' | 'user'; tasks: Seal[] };
}

/** A checkpoint as the store has it. */
export interface CheckpointRow {
  number: number;
  body: string;
  signature: string;
}

const EVERY_MS = 1000;
const PAGE = 500;

/**
 * Signs, once a second, how far this runtime has written each journal.
 * It signs what it wrote and never what it reads back, so it cannot be made to vouch for an edit.
 */
export class Checkpoints {
  readonly signer: Signer;
  readonly #database: Database;
  readonly #unsigned = new Map<string, Seal>();
  readonly #turns = new Lines();
  #timer: NodeJS.Timeout | undefined;

  constructor(database: Database, signer: Signer) {
    this.#database = database;
    this.signer = signer;
  }

  /** Hears of a commit. This is all that the audit adds to a running task. */
  note({ lease: { task }, entries }: Append): void {
    const last = entries.at(-1);
    if (!last) return;
    this.#unsigned.set(task, [task, last.event.seq, last.hash]);
    this.#timer ??= setTimeout(() => this.flushOrWarn(), EVERY_MS);
  }

  /** Signs what is not signed yet. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#inTurn(async () => {
      const seals = [...this.#unsigned.values()];
      if (seals.length === 0) return;
      await this.#append(async () => ({ seals }));
      for (const seal of seals) if (this.#unsigned.get(seal[0]) === seal) this.#unsigned.delete(seal[0]);
    });
  }

  /** What fails to be signed now is tried again with the next commit. */
  flushOrWarn(): Promise<void> {
    return this.flush().catch((error) => warn('audit_unsigned', `The audit could not be signed: ${messageOf(error)}`));
  }

  /** Signs the tombstones that `erase` gives, in the transaction in which it erases. */
  bury(why: 'retention' | 'user', erase: (sql: Sql) => Promise<Seal[]>): Promise<void> {
    return this.#inTurn(() => this.#append(async (sql) => ({ seals: [], erased: { why, tasks: await erase(sql) } })));
  }

  /** Every checkpoint, oldest first. */
  async *rows(): AsyncGenerator<CheckpointRow> {
    const select = `SELECT number, body, signature FROM checkpoints WHERE number > ? ORDER BY number LIMIT ${PAGE}`;
    for (let after: number | undefined = 0; after !== undefined;) {
      const page: CheckpointRow[] = await this.#database.query(select, after);
      yield* page;
      after = page[PAGE - 1]?.number;
    }
  }

  async #append(contentOf: (sql: Sql) => Promise<Pick<Checkpoint, 'seals' | 'erased'>>): Promise<void> {
    const head = await this.#database.transaction(async (sql) => {
      await sql.lock('checkpoints');
      const known = this.signer.readHead() ?? { number: 0, digest: '' };
      const [stored] = await sql.query<CheckpointRow>(
        'SELECT number, body FROM checkpoints ORDER BY number DESC LIMIT 1',
      );
      // Where the store has less than the head says, going on from the head keeps the gap in sight for good.
      const last = stored && stored.number > known.number ? { ...stored, digest: digest(stored.body) } : known;
      const number = last.number + 1;
      const body = JSON.stringify({ number, at: Date.now(), previous: last.digest, ...(await contentOf(sql)) });
      await sql.execute('INSERT INTO checkpoints VALUES (?, ?, ?)', number, body, this.signer.sign(body));
      return { number, digest: digest(body) };
    });
    this.signer.writeHead(head);
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    return this.#turns.join('checkpoints', work);
  }
}

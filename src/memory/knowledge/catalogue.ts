import { randomUUID } from 'node:crypto';
import { Lines } from '../../base/lines.js';
import type { Database } from '../../store/database.js';
import type { Resources } from '../../store/resources.js';
import type { Store } from '../../store/store.js';
import { memoryId } from '../identity.js';

/** A named set of documents. */
export interface Collection {
  name: string;
  /** The data domain that an agent and its user must hold to read it, if it has one. */
  domain: string | null;
  /** Differs after every change. */
  version: string;
}

/** A file or page in a collection. */
export interface KnownDocument {
  /** An absolute path or a URL. */
  source: string;
  title: string;
  /** Of its content when it was indexed. */
  digest: string;
  passages: number;
  /** When it was indexed, in milliseconds since 1970. */
  at: number;
}

const DOCUMENTS = 'SELECT source, title, digest, passages, at FROM documents WHERE collection = ?';
const TOUCH = 'UPDATE collections SET version = ? WHERE name = ?';

/** Which collections there are, and which documents are in them. The passages are in the memory store. */
export class Catalogue {
  readonly #database: Database;
  readonly #resources: Resources;
  readonly #changes = new Lines();

  constructor({ database, resources }: Store) {
    this.#database = database;
    this.#resources = resources;
  }

  /** Changes to one document take turns, also between processes, or one would remove another's passages as outdated. */
  inTurn<T>(collection: string, source: string, change: () => Promise<T>): Promise<T> {
    const name = `document:${memoryId(collection, source)}`;
    return this.#changes.join(name, async () => {
      await this.#resources.lock(name);
      return change().finally(() => this.#resources.unlock(name));
    });
  }

  collections(): Promise<Collection[]> {
    return this.#database.query('SELECT name, domain, version FROM collections ORDER BY name');
  }

  /** Makes a collection, unless it exists. It keeps its domain unless one is given. */
  async create(name: string, domain: string | undefined): Promise<void> {
    await this.#database.execute(
      `INSERT INTO collections (name, domain, version) VALUES (?, ?, ?)
       ON CONFLICT (name) DO UPDATE SET domain = COALESCE(excluded.domain, collections.domain)`,
      ...[name, domain ?? null, randomUUID()],
    );
  }

  async drop(name: string): Promise<void> {
    await this.#database.execute('DELETE FROM collections WHERE name = ?', name);
  }

  documents(collection: string): Promise<KnownDocument[]> {
    return this.#database.query(`${DOCUMENTS} ORDER BY source`, collection);
  }

  async document(collection: string, source: string): Promise<KnownDocument | undefined> {
    const [document] = await this.#database.query<KnownDocument>(`${DOCUMENTS} AND source = ?`, collection, source);
    return document;
  }

  record(collection: string, { source, title, digest, passages, at }: KnownDocument): Promise<void> {
    return this.#database.transaction(async (sql) => {
      await sql.execute(
        `INSERT INTO documents (collection, source, title, digest, passages, at) VALUES (?, ?, ?, ?, ?, ?)
         ON CONFLICT (collection, source) DO UPDATE
         SET title = excluded.title, digest = excluded.digest, passages = excluded.passages, at = excluded.at`,
        ...[collection, source, title, digest, passages, at],
      );
      await sql.execute(TOUCH, randomUUID(), collection);
    }, 'process');
  }

  erase(collection: string, source: string): Promise<void> {
    return this.#database.transaction(async (sql) => {
      await sql.execute('DELETE FROM documents WHERE collection = ? AND source = ?', collection, source);
      await sql.execute(TOUCH, randomUUID(), collection);
    });
  }
}

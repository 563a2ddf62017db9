import { digest } from '../journal/chain.js';
import type { Database } from './database.js';

/** The vectors of texts that every process would otherwise embed again, such as the descriptions of tools. */
export class VectorCache {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async get(embedder: string, text: string): Promise<Float32Array | undefined> {
    const [row] = await this.#database.query<{ vector: Uint8Array }>(
      'SELECT vector FROM cached_vectors WHERE digest = ?',
      keyOf(embedder, text),
    );
    return row && new Float32Array(new Uint8Array(row.vector).buffer);
  }

  set(embedder: string, vectors: Map<string, Float32Array>): Promise<void> {
    return this.#database.transaction(async (sql) => {
      for (const [text, vector] of vectors) {
        await sql.execute(
          'INSERT INTO cached_vectors (digest, vector) VALUES (?, ?) ON CONFLICT DO NOTHING',
          ...[keyOf(embedder, text), new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength)],
        );
      }
    }, 'process');
  }
}

function keyOf(embedder: string, text: string): string {
  return digest(`${embedder}\n${text}`);
}

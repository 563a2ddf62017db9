import type { Tinypool } from 'tinypool';
import { MemoryRows } from '../memory-rows.js';
import type { Candidates, MemoryStore, Probe } from '../memory-store.js';
import type { SqliteDatabase } from './database.js';
import { toBytes, toSigns } from './quantise.js';

const SET_VECTOR = `UPDATE memories SET embedder = ?, signs = ?, vector = ?, tick = (SELECT tick FROM memory_clock)
  WHERE scope = ? AND id = ?`;

/** Memories in the embedded store. Searches run in a thread of their own, which starts with the first of them. */
export class SqliteMemories extends MemoryRows implements MemoryStore {
  readonly #file: string;
  #searcher: Promise<Tinypool> | undefined;

  constructor(database: SqliteDatabase) {
    super(database);
    this.#file = database.file;
  }

  setVectors(scope: string, embedder: string, vectors: Map<string, Float32Array>): Promise<void> {
    return this.database.transaction(async (sql) => {
      await sql.execute('UPDATE memory_clock SET tick = tick + 1');
      for (const [id, vector] of vectors) {
        await sql.execute(SET_VECTOR, embedder, toSigns(vector), toBytes(vector), scope, id);
      }
    }, 'process');
  }

  async search(scope: string, probe: Probe): Promise<Candidates> {
    this.#searcher ??= this.#startSearcher();
    // One string crosses between threads several times faster than thousands of small ones.
    return JSON.parse(await (await this.#searcher).run({ file: this.#file, scope, probe }));
  }

  async close(): Promise<void> {
    const searcher = await this.#searcher;
    await searcher?.run(undefined, { name: 'close' });
    await searcher?.destroy();
  }

  async #startSearcher(): Promise<Tinypool> {
    const { Tinypool } = await import('tinypool');
    const filename = new URL('./memory-worker.js', import.meta.url).href;
    return new Tinypool({ filename, minThreads: 1, maxThreads: 1, execArgv: [] });
  }
}

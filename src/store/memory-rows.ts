import { allOf, type Condition } from './condition.js';
import type { Database } from './database.js';
import type { IndexedMemory, Memory, MemoryFilter, MemoryKind, MemoryPage } from './memory-store.js';

/** A memory as `MEMORY_COLUMNS` selects it. */
export interface MemoryRow {
  number: number;
  id: string;
  kind: MemoryKind;
  text: Uint8Array;
  at: number;
  source: string;
  tainted: number;
  agent: string | null;
  thread: string | null;
  superseded_by: string | null;
}

/** What to select for `toMemory`. */
export const MEMORY_COLUMNS = 'number, id, kind, text, at, source, tainted, agent, thread, superseded_by';

const UTF8 = new TextDecoder('utf-8', { ignoreBOM: true });

const PUT = `
  INSERT INTO memories (scope, id, kind, text, terms, at, source, tainted, agent, thread, superseded_by, position)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
    (SELECT COALESCE(MAX(position), 0) + 1 FROM memories WHERE scope = ? AND thread = ?))
  ON CONFLICT (scope, id) DO UPDATE SET
    kind = excluded.kind, text = excluded.text, terms = excluded.terms, at = excluded.at, source = excluded.source,
    tainted = excluded.tainted, agent = excluded.agent, thread = excluded.thread, superseded_by = excluded.superseded_by,
    position = CASE WHEN memories.thread = excluded.thread THEN memories.position ELSE excluded.position END,
    embedder = CASE WHEN memories.text = excluded.text AND memories.superseded_by IS NULL THEN memories.embedder ELSE '' END`;

/** The part of a memory store that is the same in every SQL database: all but vectors and search. */
export class MemoryRows {
  protected readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  put(scope: string, memories: IndexedMemory[]): Promise<void> {
    return this.database.transaction(async (sql) => {
      await sql.lock(`memories ${scope}`);
      for (const memory of memories) {
        const { id, kind, text, at, source, agent = null, thread = null, supersededBy = null } = memory;
        const content = [kind, Buffer.from(text), memory.terms.join(' '), at, source, Number(memory.tainted)];
        await sql.execute(PUT, scope, id, ...content, agent, thread, supersededBy, scope, thread);
      }
    }, 'process');
  }

  async list(scope: string, filter: MemoryFilter, limit: number, after?: string): Promise<MemoryPage> {
    const { sql, values } = within(scope, filter);
    const rows = await this.database.query<MemoryRow>(
      `SELECT ${MEMORY_COLUMNS} FROM memories WHERE ${sql} AND number > ? ORDER BY number LIMIT ?`,
      ...[...values, Number(after ?? 0), limit + 1],
    );
    const next = rows.length > limit ? String(rows[limit - 1]?.number) : null;
    return { items: rows.slice(0, limit).map(toMemory), next };
  }

  remove(scope: string, ids: string[]): Promise<number> {
    return this.database.transaction(async (sql) => {
      let removed = 0;
      for (const id of ids) removed += await sql.execute('DELETE FROM memories WHERE scope = ? AND id = ?', scope, id);
      return removed;
    });
  }

  async unembedded(scope: string, embedder: string, limit: number): Promise<Memory[]> {
    // Two ranges of the index, where `<>` would read all of it.
    const select = `SELECT ${MEMORY_COLUMNS} FROM memories WHERE scope = ? AND superseded_by IS NULL AND embedder`;
    const rows = await this.database.query<MemoryRow>(
      `${select} < ? UNION ALL ${select} > ? LIMIT ?`,
      ...[scope, embedder, scope, embedder, limit],
    );
    return rows.map(toMemory);
  }
}

/** The condition that every query on memories starts from. */
export function within(scope: string, filter: MemoryFilter): Condition {
  const { id, kind, agent, thread, source, since, until } = filter;
  return allOf({
    'scope = ?': scope,
    'id = ?': id,
    'kind = ?': kind,
    'agent = ?': agent,
    'thread = ?': thread,
    'source = ?': source,
    'at >= ?': since,
    'at < ?': until,
  });
}

/** A row as users see it, without its empty fields. */
export function toMemory(row: MemoryRow): Memory {
  const { id, kind, at, source } = row;
  const text = UTF8.decode(row.text);
  const memory: Memory = { id, kind, text, at, source, tainted: row.tainted === 1 };
  if (row.agent !== null) memory.agent = row.agent;
  if (row.thread !== null) memory.thread = row.thread;
  if (row.superseded_by !== null) memory.supersededBy = row.superseded_by;
  return memory;
}

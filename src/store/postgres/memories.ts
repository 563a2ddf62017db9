import type { Condition } from '../condition.js';
import { type CandidateRow, findable, rarestTerms, toCandidate } from '../memory-candidates.js';
import { MEMORY_COLUMNS, MemoryRows } from '../memory-rows.js';
import type { Candidate, Candidates, MemoryStore, Probe } from '../memory-store.js';
import type { PostgresDatabase } from './database.js';
import { columnsOf, type Statements, type Value } from './statements.js';

/** In a scope of up to this many, every vector is compared. */
const MOST_COMPARED = 10_000;
/** The longest vectors that HNSW can index. */
const MOST_DIMENSIONS = 4000;

/** The index covers all users, so the scan must go on until enough of what it finds has passed the filter. */
const SCAN = `BEGIN; SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 400;
  SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL jit = off`;
const SET_VECTORS = `UPDATE memories SET embedder = ?, vector = given.vector::halfvec
  FROM unnest(?::text[], ?::text[]) AS given (id, vector) WHERE scope = ? AND memories.id = given.id`;
const FREQUENCIES = `SELECT (SELECT count(*) FROM memories WHERE words @> memory_words(?, term)) AS frequency
  FROM unnest(?::text[]) WITH ORDINALITY AS given (term, place) ORDER BY place`;

interface Search {
  sql: Statements;
  scope: string;
  probe: Probe;
  /** Holds for the memories that may be found. */
  where: Condition;
  total: number;
}

/** Memories in PostgreSQL: terms in a GIN index, and vectors in pgvector. */
export class PostgresMemories extends MemoryRows implements MemoryStore {
  readonly #postgres: PostgresDatabase;
  readonly #indexed = new Set<number>();

  constructor(database: PostgresDatabase) {
    super(database);
    this.#postgres = database;
  }

  async setVectors(scope: string, embedder: string, vectors: Map<string, Float32Array>): Promise<void> {
    if (vectors.size === 0) return;
    for (const { length } of vectors.values()) {
      if (!this.#indexed.has(length)) await this.#postgres.transaction((sql) => indexVectors(sql, length));
      this.#indexed.add(length);
    }
    const rows = [...vectors].map(([id, vector]) => [id, vectorText(vector)]);
    await this.#postgres.execute(SET_VECTORS, embedder, ...columnsOf(rows), scope);
  }

  search(scope: string, probe: Probe): Promise<Candidates> {
    return this.#postgres.connected(async (sql) => {
      const [, [size], counts] = await Promise.all([
        sql.client.query(SCAN),
        sql.query<{ total: number }>('SELECT count(*) AS total FROM memories WHERE scope = ?', scope),
        sql.query<{ frequency: number }>(FREQUENCIES, scope, probe.terms),
      ]);
      const total = size?.total ?? 0;
      const frequencies = counts.map(({ frequency }) => frequency);
      const search = { sql, scope, probe, total, where: findable(scope, probe.filter) };
      const found = await Promise.all([byKeywords(search, frequencies), nearest(search)]);
      const [candidates] = await Promise.all([withNeighbours(search, found.flat()), sql.execute('COMMIT')]);
      return { candidates, frequencies, total };
    });
  }
}

/** An HNSW index holds vectors of one length, so each length gets its own when it is first stored. */
export async function indexVectors(sql: Statements, length: number): Promise<void> {
  const name = `memories_by_vector_${length}`;
  if (length > MOST_DIMENSIONS) return;
  await sql.lock(name);
  if ((await sql.query('SELECT 1 FROM pg_indexes WHERE indexname = ?', name)).length > 0) return;
  await sql.client.query(`CREATE INDEX ${name} ON memories USING hnsw ((vector::halfvec(${length})) halfvec_cosine_ops)
    WHERE vector_dims(vector) = ${length}`);
}

/** A vector as pgvector reads it. */
export function vectorText(vector: Float32Array | Int8Array): string {
  return `[${Array.from(vector, (value) => value.toPrecision(5))}]`;
}

/** Those whose terms have the highest summed rarity. */
function byKeywords({ sql, scope, probe, where, total }: Search, frequencies: number[]): Promise<number[]> {
  const read = rarestTerms(probe.terms, frequencies, total);
  const terms = read.map(({ term }) => term);
  const rarities = read.map(({ rarity }) => rarity);
  // OFFSET keeps the planner from reading the whole scope for each term.
  const text = `SELECT number FROM unnest(?::text[], ?::float8[]) AS given (term, rarity),
    LATERAL (SELECT number, scope, id, kind, agent, thread, source, at, superseded_by FROM memories
      WHERE words @> memory_words(?, term) OFFSET 0) AS holders
    WHERE ${where.sql} GROUP BY number ORDER BY sum(rarity) DESC, number DESC LIMIT ?`;
  return numbers(sql, text, terms, rarities, scope, ...where.values, probe.depth);
}

async function nearest({ sql, probe: { embedding, depth }, where, total }: Search): Promise<number[]> {
  if (!embedding) return [];
  const { length } = embedding.vector;
  const closestBy = (distance: string): Promise<number[]> => {
    const text = `SELECT number FROM memories WHERE ${where.sql} AND embedder = ? AND vector_dims(vector) = ${length}
      ORDER BY ${distance} <=> ?::halfvec LIMIT ?`;
    return numbers(sql, text, ...where.values, embedding.embedder, vectorText(embedding.vector), depth);
  };
  const approximate = total > MOST_COMPARED ? await closestBy(`vector::halfvec(${length})`) : [];
  // The scan gives up where others' memories crowd out all that may be found. No index has the bare column.
  return approximate.length >= depth ? approximate : closestBy('vector');
}

async function withNeighbours({ sql, probe, where }: Search, found: number[]): Promise<Candidate[]> {
  const { embedding, around } = probe;
  const vector = embedding ? vectorText(embedding.vector) : null;
  const rows = await sql.query<CandidateRow>(
    `SELECT ${MEMORY_COLUMNS}, terms, position,
       CASE WHEN embedder = ? AND vector_dims(vector) = ? THEN 1 - NULLIF(vector <=> ?::halfvec, 'NaN') END AS similarity
     FROM memories WHERE ${where.sql} AND number = ANY(?::bigint[] || ARRAY(
       SELECT beside.number FROM memories AS hit, LATERAL (
         SELECT number FROM memories WHERE scope = hit.scope AND thread = hit.thread
           AND position BETWEEN hit.position - ? AND hit.position + ? OFFSET 0) AS beside
       WHERE hit.number = ANY(?::bigint[])))
     ORDER BY number`,
    ...[embedding?.embedder ?? null, embedding?.vector.length ?? null, vector],
    ...[...where.values, found, around, around, found],
  );
  return rows.map(toCandidate);
}

async function numbers(sql: Statements, text: string, ...values: Value[]): Promise<number[]> {
  return (await sql.query<{ number: number }>(text, ...values)).map(({ number }) => number);
}

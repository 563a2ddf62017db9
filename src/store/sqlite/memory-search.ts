import type { Sql } from '../database.js';
import { type Condition, MEMORY_COLUMNS, type MemoryRow, toMemory, within } from '../memory-rows.js';
import type { Candidate, Candidates, Probe } from '../memory-store.js';
import { addScores, highest, type Scores } from './postings.js';
import { toBytes, toSigns } from './quantise.js';

/** How many memories pass from the comparison of signs to that of whole vectors. */
const SHORTLIST = 1_000;
/** How many entries of the keyword index one search reads. The commonest terms, which say least, go unread. */
const MOST_POSTINGS = 120_000;

/** Some models give vectors of several lengths under one name, and those cannot be compared either. */
const SIMILARITY = `CASE WHEN embedder = ? AND length(vector) = ?
  THEN 1 - vec_distance_cosine(vec_int8(vector), vec_int8(?)) END`;

type CandidateRow = MemoryRow & { terms: string; position: number; similarity: number | null };

interface Search {
  sql: Sql;
  scope: string;
  probe: Probe;
  /** Holds for the memories that may be found. */
  where: Condition;
  /** An expression for a row's similarity to the probe. */
  similarity: Condition;
}

/** Finds candidates by keywords with FTS5 and by vectors with sqlite-vec. */
export async function findCandidates(sql: Sql, scope: string, probe: Probe): Promise<Candidates> {
  const { embedding } = probe;
  const filter = within(scope, probe.filter);
  const where = { ...filter, sql: `${filter.sql} AND superseded_by IS NULL` };
  const similarity = embedding
    ? { sql: SIMILARITY, values: [embedding.embedder, embedding.vector.length, toBytes(embedding.vector)] }
    : { sql: 'NULL', values: [] };
  const search = { sql, scope, probe, where, similarity };

  const prefix = `${Buffer.from(scope).toString('hex')}x`;
  const words = probe.terms.map((term) => prefix + term);
  const frequencies = await Promise.all(words.map((word) => frequencyOf(sql, word)));
  const [total = 0] = await numbers(sql, 'SELECT count(*) AS number FROM memories WHERE scope = ?', scope);
  const scores = await keywordScores(sql, words, frequencies, total);
  const found = [...highest(scores, probe.depth, await allowed(search)), ...(await nearest(search))];
  return { candidates: await withNeighbours(search, found), frequencies, total };
}

async function frequencyOf(sql: Sql, word: string): Promise<number> {
  const [frequency = 0] = await numbers(sql, 'SELECT doc AS number FROM memory_vocabulary WHERE term = ?', word);
  return frequency;
}

/** For each memory that holds any of the words, their summed rarity. */
async function keywordScores(sql: Sql, words: string[], frequencies: number[], total: number): Promise<Scores> {
  const rarestFirst = words
    .map((word, index) => ({ word, frequency: frequencies[index] ?? 0 }))
    .filter(({ frequency }) => frequency > 0)
    .sort((left, right) => left.frequency - right.frequency);
  let scores: Scores = { numbers: [], scores: [] };
  let postings = 0;
  for (const { word, frequency } of rarestFirst) {
    if (postings > 0 && postings + frequency > MOST_POSTINGS) break;
    postings += frequency;
    const rarity = Math.log(1 + total / frequency);
    const holders = await numberList(sql, 'rowid', 'memory_index WHERE memory_index MATCH ?', `"${word}"`);
    scores = addScores(scores, holders, rarity);
  }
  return scores;
}

/** The memories that a filter lets through, or nothing if there is none to apply. */
async function allowed({ sql, probe, where }: Search): Promise<Set<number> | undefined> {
  if (Object.values(probe.filter).every((value) => value === undefined)) return undefined;
  return new Set(await numberList(sql, 'number', `memories WHERE ${where.sql}`, ...where.values));
}

async function nearest({ sql, probe, where, similarity }: Search): Promise<number[]> {
  if (!probe.embedding) return [];
  const signs = toSigns(probe.embedding.vector);
  const shortlist = `
    SELECT number FROM memories INDEXED BY memories_to_scan WHERE ${where.sql} AND embedder = ? AND length(signs) = ?
    ORDER BY vec_distance_hamming(vec_bit(signs), vec_bit(?)) LIMIT ${SHORTLIST}`;
  return numbers(
    sql,
    `SELECT number FROM memories WHERE number IN (${shortlist}) ORDER BY ${similarity.sql} DESC LIMIT ?`,
    ...[...where.values, probe.embedding.embedder, signs.length, signs, ...similarity.values, probe.depth],
  );
}

async function withNeighbours({ sql, probe, where, similarity }: Search, found: number[]): Promise<Candidate[]> {
  const wanted = `
    SELECT value FROM json_each(?) UNION
    SELECT beside.number FROM json_each(?) CROSS JOIN memories AS hit ON hit.number = value
      CROSS JOIN memories AS beside ON beside.scope = hit.scope AND beside.thread = hit.thread
        AND beside.position BETWEEN hit.position - ? AND hit.position + ?`;
  const list = JSON.stringify(found);
  const rows = await sql.query<CandidateRow>(
    `SELECT ${MEMORY_COLUMNS}, terms, position, ${similarity.sql} AS similarity
     FROM memories NOT INDEXED WHERE number IN (${wanted}) AND ${where.sql}`,
    ...[...similarity.values, list, list, probe.around, probe.around, ...where.values],
  );
  return rows.map((row) => {
    const terms = row.terms ? row.terms.split(' ') : [];
    return { ...toMemory(row), terms, position: row.position, similarity: row.similarity ?? undefined };
  });
}

async function numbers(sql: Sql, text: string, ...values: Condition['values']): Promise<number[]> {
  const rows = await sql.query<{ number: number }>(text, ...values);
  return rows.map((row) => row.number);
}

/** A long column of numbers. As one JSON value it is read ten times faster than as rows. */
async function numberList(sql: Sql, column: string, from: string, ...values: Condition['values']): Promise<number[]> {
  const [row] = await sql.query<{ list: string }>(`SELECT json_group_array(${column}) AS list FROM ${from}`, ...values);
  return JSON.parse(row?.list ?? '[]');
}

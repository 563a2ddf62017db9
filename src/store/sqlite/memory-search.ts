import type { Condition } from '../condition.js';
import type { Sql } from '../database.js';
import { type CandidateRow, findable, rarestTerms, toCandidate } from '../memory-candidates.js';
import { MEMORY_COLUMNS } from '../memory-rows.js';
import type { Candidate, Candidates, Probe } from '../memory-store.js';
import { addScores, highest, type Scores } from './postings.js';
import { toBytes } from './quantise.js';
import type { Signs } from './signs.js';

/** Up to this many vectors are all compared. Of more, only a shortlist is. */
const MOST_COMPARED = 2_000;
const SHORTLIST = 500;

/** Some models give vectors of several lengths under one name, and those cannot be compared either. */
const SIMILARITY = `CASE WHEN embedder = ? AND length(vector) = ?
  THEN 1 - vec_distance_cosine(vec_int8(vector), vec_int8(?)) END`;

interface Search {
  sql: Sql;
  scope: string;
  probe: Probe;
  /** Holds for the memories that may be found. */
  where: Condition;
  /** An expression for a row's similarity to the probe. */
  similarity: Condition;
  /** The numbers of all memories that may be found. Listing them is slow in a big scope, so it is done at need. */
  allowed?: Set<number>;
}

/** Finds candidates by keywords with FTS5 and by vectors with sqlite-vec. */
export async function findCandidates(sql: Sql, signs: Signs, scope: string, probe: Probe): Promise<Candidates> {
  const { embedding } = probe;
  const similarity = embedding
    ? { sql: SIMILARITY, values: [embedding.embedder, embedding.vector.length, toBytes(embedding.vector)] }
    : { sql: 'NULL', values: [] };
  const search = { sql, scope, probe, where: findable(scope, probe.filter), similarity };

  const prefix = `${Buffer.from(scope).toString('hex')}x`;
  const words = probe.terms.map((term) => prefix + term);
  const frequencies = await Promise.all(words.map((word) => frequencyOf(sql, word)));
  const [total = 0] = await numbers(sql, 'SELECT count(*) AS number FROM memories WHERE scope = ?', scope);
  const scores = await keywordScores(sql, words, frequencies, total);
  const byKeywords = await bestAllowed(search, scores, 2 * probe.depth, { sql: 'key', values: [] });
  const found = [...byKeywords, ...(await nearest(search, signs, total))];
  return { candidates: await withNeighbours(search, found), frequencies, total };
}

async function frequencyOf(sql: Sql, word: string): Promise<number> {
  const [frequency = 0] = await numbers(sql, 'SELECT doc AS number FROM memory_vocabulary WHERE term = ?', word);
  return frequency;
}

/** For each memory that holds any of the words, their summed rarity. */
async function keywordScores(sql: Sql, words: string[], frequencies: number[], total: number): Promise<Scores> {
  let scores: Scores = { numbers: [], scores: [] };
  for (const { term, rarity } of rarestTerms(words, frequencies, total)) {
    const holders = await numberList(sql, 'rowid', 'memory_index WHERE memory_index MATCH ?', `"${term}"`);
    scores = addScores(scores, holders, rarity);
  }
  return scores;
}

async function nearest(search: Search, signs: Signs, total: number): Promise<number[]> {
  const { sql, scope, probe, similarity } = search;
  if (!probe.embedding) return [];
  const order = { ...similarity, sql: `${similarity.sql} DESC` };
  if (total <= MOST_COMPARED)
    return (await passing(search, [...(await allowedIn(search))], order)).slice(0, probe.depth);

  const set = { scope, ...probe.embedding };
  const scores = await signs.scores(sql, set);
  if (scores.numbers.length > total + SHORTLIST / 4) signs.forget(set);
  return bestAllowed(search, scores, Math.max(SHORTLIST, 2 * probe.depth), order);
}

/** Takes the `count` highest scores that may be found, and gives the first of them in `order`. */
async function bestAllowed(search: Search, scores: Scores, count: number, order: Condition): Promise<number[]> {
  const shortlist = highest(scores, count, search.allowed);
  let best = await passing(search, shortlist, order);
  if (best.length < shortlist.length / 2 && shortlist.length === count) {
    best = await passing(search, highest(scores, count, await allowedIn(search)), order);
  }
  return best.slice(0, search.probe.depth);
}

async function allowedIn(search: Search): Promise<Set<number>> {
  const { sql, where } = search;
  search.allowed ??= new Set(await numberList(sql, 'number', `memories WHERE ${where.sql}`, ...where.values));
  return search.allowed;
}

/** Those of some memories that may be found. To keep them in the order given, order by `key`. */
function passing({ sql, where }: Search, among: number[], order: Condition): Promise<number[]> {
  const ordered = `(SELECT number FROM (SELECT key, value FROM json_each(?)) CROSS JOIN memories NOT INDEXED
    WHERE number = value AND ${where.sql} ORDER BY ${order.sql})`;
  return numberList(sql, 'number', ordered, JSON.stringify(among), ...where.values, ...order.values);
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
  return rows.map(toCandidate);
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

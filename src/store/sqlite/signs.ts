import { RecentlyUsed } from '../../base/recently-used.js';
import type { Sql } from '../database.js';
import type { Scores } from './postings.js';
import { signBytes } from './quantise.js';

/** Whose signs are compared: vectors of one embedder and one length, in one scope. */
export interface SignSet {
  scope: string;
  embedder: string;
  vector: Float32Array;
}

/** The signs that have been read, and the tick of the latest. */
interface Loaded {
  numbers: number[];
  signs: Buffer;
  tick: number;
}

const MOST_SCOPES = 32;
/** Whole numbers add up faster than fractions. */
const PRECISION = 100_000;

const NEWER = `
  SELECT json_group_array(number) AS numbers, unhex(group_concat(hex(signs), '')) AS signs, max(tick) AS tick
  FROM memories WHERE scope = ? AND embedder = ? AND tick > ? AND length(signs) = ? AND superseded_by IS NULL`;

/**
 * The first pass of a vector search in a big scope, over one bit a dimension. The bits are kept in memory, where a
 * scan is several times faster than in SQL, and topped up before each. Those of removed memories stay until `forget`.
 */
export class Signs {
  readonly #loaded = new RecentlyUsed<Loaded>(MOST_SCOPES);

  /** A rough score of nearness for each memory. */
  async scores(sql: Sql, set: SignSet): Promise<Scores> {
    const { numbers, signs } = await this.#topUp(sql, set);
    return { numbers, scores: agreements(signs, set.vector) };
  }

  forget(set: SignSet): void {
    this.#loaded.set(keyOf(set), nothing());
  }

  async #topUp(sql: Sql, set: SignSet): Promise<Loaded> {
    const known = this.#loaded.get(keyOf(set)) ?? nothing();
    type Row = { numbers: string; signs: Uint8Array | null; tick: number };
    const [row] = await sql.query<Row>(NEWER, set.scope, set.embedder, known.tick, signBytes(set.vector));
    if (!row?.signs) return known;
    const numbers = known.numbers.concat(JSON.parse(row.numbers));
    const loaded = { numbers, signs: Buffer.concat([known.signs, row.signs]), tick: row.tick };
    this.#loaded.set(keyOf(set), loaded);
    return loaded;
  }
}

function keyOf({ scope, embedder, vector }: SignSet): string {
  return JSON.stringify([scope, embedder, vector.length]);
}

function nothing(): Loaded {
  return { numbers: [], signs: Buffer.alloc(0), tick: 0 };
}

/** For each memory, the weight of the query's dimensions whose sign it shares. Unlike a count of bits, that keeps the query exact. */
function agreements(signs: Buffer, query: Float32Array): Int32Array {
  const width = signBytes(query);
  const table = weightsByByte(query, width);
  const scores = new Int32Array(signs.length / width);
  for (let row = 0, at = 0; row < scores.length; row++) {
    let score = 0;
    for (let byte = 0; byte < width; byte++)
      score = (score + (table[(byte << 8) | (signs[at++] as number)] as number)) | 0;
    scores[row] = score;
  }
  return scores;
}

/** What each of the 256 values of each byte adds. */
function weightsByByte(query: Float32Array, width: number): Int32Array {
  return new Int32Array(width << 8).map((_, entry) => {
    let weight = 0;
    for (let bit = 0; bit < 8; bit++) {
      const value = query[(entry >> 8) * 8 + bit] ?? 0;
      if (value > 0 === Boolean(entry & (1 << bit))) weight += Math.abs(value);
    }
    return weight * PRECISION;
  });
}

import pg from 'pg';
import type { Parameter, Sql } from '../database.js';

/** A list is bound as an array, which is how one statement takes many rows. */
export type Value = Parameter | readonly Parameter[];

/** Lists of values make texts without end, and each name takes memory on every connection. */
const MOST_PREPARED = 500;
const QUOTED_OR_MARK = /'[^']*'|\?/g;
const NUMBERS: readonly number[] = [pg.types.builtins.INT8, pg.types.builtins.NUMERIC];

const prepared = new Map<string, { name: string; text: string }>();

/** @internal How every connection is made. */
export function connectionTo(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    fallback_application_name: 'agent-reach',
    pipeline: true,
    keepAlive: true,
    keepAliveInitialDelayMillis: 5000,
    connectionTimeoutMillis: 5000,
    // A frozen node must not keep the others waiting on its locks.
    idle_in_transaction_session_timeout: 5000,
    types: { getTypeParser: (type) => (NUMBERS.includes(type) ? Number : pg.types.getTypeParser(type)) },
  };
}

/** Runs statements on one connection. Those that are not awaited in between share a round trip. */
export class Statements implements Sql {
  /** @internal */
  readonly client: pg.ClientBase;

  /** @internal */
  constructor(client: pg.ClientBase) {
    this.client = client;
  }

  async query<Row>(text: string, ...values: Value[]): Promise<Row[]> {
    return (await this.client.query({ ...statementOf(text), values })).rows;
  }

  async execute(text: string, ...values: Value[]): Promise<number> {
    return (await this.client.query({ ...statementOf(text), values })).rowCount ?? 0;
  }

  /** Everyone takes them in one order, so two transactions cannot wait for each other. */
  async lock(...names: string[]): Promise<void> {
    if (names.length === 0) return;
    const take = 'SELECT pg_advisory_xact_lock(hashtextextended(name, 0)) FROM unnest(?::text[]) AS name';
    await this.query(take, [...new Set(names)].sort());
  }
}

function statementOf(written: string): { name?: string; text: string } {
  const known = prepared.get(written);
  if (known) return known;
  let marks = 0;
  const text = written.replace(QUOTED_OR_MARK, (found) => (found === '?' ? `$${++marks}` : found));
  if (prepared.size >= MOST_PREPARED) return { text };
  const statement = { name: `reach_${prepared.size}`, text };
  prepared.set(written, statement);
  return statement;
}

/** Rows as a list for each column, for `unnest`. */
export function columnsOf(rows: Parameter[][]): Parameter[][] {
  return (rows[0] ?? []).map((_, column) => rows.map((row) => row[column] as Parameter));
}

import { type Failure, messageOf } from '../../base/error.js';
import type { Json } from '../../base/json.js';
import type { DatabaseConfig } from './config.js';

/** One statement to run, on a connection of its own so that nothing it sets outlives it. */
export interface Statement {
  database: DatabaseConfig;
  sql: string;
  params: (string | number | boolean | null)[];
  readOnly: boolean;
}

/** What a statement gave. `changed` counts the rows that a write affected. */
export interface Table {
  columns: string[];
  rows: Json[][];
  truncated: boolean;
  changed?: number;
}

/** However few the rows, a result stops at this many characters. */
export const MAX_RESULT_LENGTH = 8_000_000;

/** Gathers rows up to the caps. */
export class Rows {
  readonly #rows: Json[][] = [];
  readonly #most: number;
  #length = 0;
  #truncated = false;

  constructor(most: number) {
    this.#most = most;
  }

  /** Whether the row was taken. After one that is not, none is. */
  add(values: unknown[]): boolean {
    if (this.#truncated) return false;
    const row = values.map(cell);
    this.#length += JSON.stringify(row).length;
    this.#truncated = this.#rows.length === this.#most || this.#length > MAX_RESULT_LENGTH;
    if (!this.#truncated) this.#rows.push(row);
    return !this.#truncated;
  }

  table(columns: string[], changed: number | undefined): Table {
    return { columns, rows: this.#rows, truncated: this.#truncated, changed };
  }
}

/** What JSON would round or lose goes as text. */
function cell(value: unknown): Json {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  if (value instanceof Uint8Array) return `\\x${Buffer.from(value).toString('hex')}`;
  return value as Json;
}

/** The database refused to change anything. */
export const READ_ONLY: Failure = {
  code: 'sql_read_only',
  message: 'sql_query only reads.',
  hint: 'To change data, use sql_execute if you have it.',
};

/** The statement needed too much memory. */
export const TOO_LARGE: Failure = {
  code: 'sql_too_large',
  message: 'The statement needs too much memory, so it was stopped.',
  hint: 'Select fewer or shorter values.',
};

/** The statement was stopped and rolled back. */
export function timedOut({ seconds }: DatabaseConfig): Failure {
  const hint = 'Narrow it with WHERE or LIMIT, and check its joins.';
  return { code: 'sql_timeout', message: `The statement was stopped after ${seconds} s.`, hint };
}

/** The database rejected the statement. `schema` is a query that lists its tables. */
export function rejected(error: unknown, schema: string): Failure {
  const hint = `Send one statement, with its values in \`params\`. To see the tables: ${schema}`;
  return { code: 'sql_error', message: messageOf(error), hint };
}

/** The database could not be opened. */
export function unreachable(error: unknown): Failure {
  const message = `The database cannot be opened: ${messageOf(error) || (error as NodeJS.ErrnoException).code}`;
  return { code: 'sql_unreachable', message, hint: 'Tell the user to check its `url` under `sql`.' };
}

/** A value that can be bound to a `?`. */
export type Parameter = string | number | Uint8Array | null;

/** Runs SQL. Queries are written once, in the subset that SQLite and PostgreSQL share, with `?` for values. */
export interface Sql {
  /** Gives the rows. `Row` is the caller's word for their shape. */
  query<Row>(text: string, ...parameters: Parameter[]): Promise<Row[]>;
  /** Gives the number of rows changed. */
  execute(text: string, ...parameters: Parameter[]): Promise<number>;
}

/** How far a commit must have got before it resolves. */
export type Durability =
  /** Survives the death of this process. */
  | 'process'
  /** Survives a power cut, at the price of an fsync. */
  | 'disk';

/** A connection to the store's database. */
export interface Database extends Sql {
  /** Commits everything that `work` does, or nothing. `work` must use the `sql` it is given and wait for nothing else. */
  transaction<T>(work: (sql: Sql) => Promise<T>, durability?: Durability): Promise<T>;
  close(): Promise<void>;
}

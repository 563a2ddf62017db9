/** A value that can be bound to a `?`. */
export type Parameter = string | number | Uint8Array | null;

/** Runs SQL. Queries are written once, in the subset that SQLite and PostgreSQL share, with `?` for values. */
export interface Sql {
  /** Gives the rows. `Row` is the caller's word for their shape. */
  query<Row>(text: string, ...parameters: Parameter[]): Promise<Row[]>;
  /** Gives the number of rows changed. */
  execute(text: string, ...parameters: Parameter[]): Promise<number>;
}

/** SQL within a transaction. SQLite runs one at a time, but PostgreSQL does not. */
export interface Transaction extends Sql {
  /** Waits for every other transaction that has locked one of these names. Lock before reading what a write depends on. */
  lock(...names: string[]): Promise<void>;
}

/** How far a commit must have got before it resolves. */
export type Durability =
  /** Survives the death of this process. */
  | 'process'
  /** Survives a power cut, at the price of an fsync. */
  | 'disk';

/** A connection to the store's database. */
export interface Database extends Sql {
  /**
   * Commits everything that `work` does, or nothing. `work` must use the `sql` it is given and wait for nothing else.
   * It is run again if a lost connection rolls it back.
   */
  transaction<T>(work: (sql: Transaction) => Promise<T>, durability?: Durability): Promise<T>;
  close(): Promise<void>;
}

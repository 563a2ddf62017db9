import { z } from 'zod';

const database = z.strictObject({
  /** A `postgres://` URL, or the path of a SQLite file. */
  url: z
    .string()
    .min(1)
    .refine(
      (url) => isPostgres(url) || !/^\w{2,}:/.test(url),
      'Expected a postgres:// URL or the path of a SQLite file',
    ),
  /** What it holds, for the model. */
  description: z.string().optional(),
  /** The data domain that agent and user must both hold. */
  domain: z.string().min(1).optional(),
  /** Whether `sql_execute` may change it. */
  writable: z.boolean().default(false),
  maxRows: z.int().min(1).max(100_000).default(1000),
  seconds: z.number().positive().max(3600).default(15),
});

/** The `sql` config: the databases that agents may use, by name. */
export const sqlConfig = z.record(z.string().min(1), database);

/** One database under `sql`. */
export type DatabaseConfig = z.output<typeof database>;

/** Whether a database's `url` names a PostgreSQL server. */
export function isPostgres(url: string): boolean {
  return /^postgres(ql)?:\/\//.test(url);
}

import { addAbortListener } from 'node:events';
import pg from 'pg';
import { type Failure, ReachError } from '../../base/error.js';
import {
  MAX_RESULT_LENGTH,
  READ_ONLY,
  Rows,
  rejected,
  type Statement,
  type Table,
  TOO_LARGE,
  unreachable,
} from './statement.js';

const { BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8 } = pg.types.builtins;

/** Every other type stays as the server writes it: a `Date` would shift a day's zone, and a float round a decimal. */
const PARSERS = new Map<number, (text: string) => unknown>([
  [BOOL, (text): boolean => text === 't'],
  ...[INT2, INT4, FLOAT4, FLOAT8].map((type) => [type, Number] as const),
  [INT8, BigInt],
]);

const SCHEMA = "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public'";

/** Such a role can read files and run programs on the server, even in a read-only transaction. */
const IS_PRIVILEGED = `SELECT bool_or(pg_has_role(session_user, oid, 'member')) AS yes FROM pg_roles
  WHERE rolsuper OR rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')`;

const PRIVILEGED: Failure = {
  code: 'sql_privileged_role',
  message:
    "The database's role is a superuser or has access to the server's files, so no query can be held to reading.",
  hint: "Tell the user to connect as a plain role: CREATE ROLE agent LOGIN PASSWORD '…' IN ROLE pg_read_all_data;",
};

const COMMIT_LOST: Failure = {
  code: 'outcome_unknown',
  message: 'The connection was lost while the change was being committed.',
  hint: 'Check with sql_query whether it was made before you repeat it.',
};

/** Runs a statement on a PostgreSQL server, in a transaction that only a successful write commits. */
export async function runOnPostgres(statement: Statement, signal: AbortSignal): Promise<Table> {
  const { database, readOnly } = statement;
  const client = new pg.Client({ connectionString: database.url, application_name: 'agent-reach' });
  client.on('error', () => {});
  const listener = addAbortListener(signal, () => client.connection.stream.destroy());
  try {
    await client.connect().catch((error) => {
      throw new ReachError(unreachable(error));
    });
    // The server cannot tell that we have gone, so it gets the limit too.
    const begin = `BEGIN ${readOnly ? 'READ ONLY' : ''}; SET LOCAL statement_timeout = ${Math.ceil(database.seconds) + 1}000`;
    await client.query(begin);
    if ((await client.query(IS_PRIVILEGED)).rows[0].yes) throw new ReachError(PRIVILEGED);
    const table = await execute(client, statement);
    if (!readOnly) await commit(client);
    return table;
  } catch (error) {
    if (!(error instanceof pg.DatabaseError)) throw error;
    throw new ReachError(readOnly && error.code === '25006' ? READ_ONLY : rejected(error, SCHEMA));
  } finally {
    listener[Symbol.dispose]();
    await client.end();
  }
}

function execute(client: pg.Client, { database, sql, params, readOnly }: Statement): Promise<Table> {
  // The extended protocol takes one statement only, so none can end the transaction and go on outside it.
  const types = { getTypeParser: (type: number): unknown => PARSERS.get(type) ?? String };
  const query = new pg.Query({ text: sql, values: params, rowMode: 'array', queryMode: 'extended', types } as never);
  const rows = new Rows(database.maxRows);
  return new Promise((resolve, reject) => {
    const finish = ({ fields, rowCount }: pg.QueryResultBase): void => {
      const columns = fields.map(({ name }) => name);
      resolve(rows.table(columns, readOnly ? undefined : (rowCount ?? 0)));
    };
    // The driver holds a row until it is whole, and one row can be a gigabyte.
    let bytesInRow = 0;
    client.connection.stream.on('data', ({ length }: Buffer) => {
      bytesInRow += length;
      if (bytesInRow > MAX_RESULT_LENGTH * 4) reject(new ReachError(TOO_LARGE));
    });
    query.on('row', (row, result) => {
      bytesInRow = 0;
      if (!rows.add(row) && readOnly && result) finish(result);
    });
    client.query(query).on('end', finish).on('error', reject);
  });
}

async function commit(client: pg.Client): Promise<void> {
  await client.query('COMMIT').catch((error) => {
    throw error instanceof pg.DatabaseError ? error : new ReachError(COMMIT_LOST);
  });
}

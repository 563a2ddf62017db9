import { messageOf, ReachError } from '../../base/error.js';

/** SQLSTATEs of a lost connection, a server that is starting, stopping, full or a standby, and a lost race. */
const PASSING_STATE = /^(08|57P0|53300|25P03|25006|40001|40P01)/;
/** What the driver says of a lost connection. It gives these no code. */
const LOST = /Connection terminated|not queryable|timeout exceeded|Query read timeout|timeout expired/;

const KNOWN: [state: RegExp, { code: string; hint: string }][] = [
  [/^(22|54)/, { code: 'invalid_request', hint: 'Leave NUL characters out of names and ids, and keep them short.' }],
  [/^(28|3D)/, { code: 'store_unavailable', hint: 'Check the user, password and database name in `database`.' }],
  [/^42501/, { code: 'store_unwritable', hint: 'Make this role the owner of the database. See docs/deploy.md.' }],
  [/^0A000/, { code: 'store_failed', hint: 'Install pgvector 0.8 or later on the database server.' }],
  [/^53100/, { code: 'store_full', hint: 'Free some disk space on the database server.' }],
];

/** Whether doing the same again may succeed. */
export function isPassing(error: unknown): boolean {
  const { code, severity, syscall, errors } = Object(error);
  if (severity) return PASSING_STATE.test(code);
  if (errors) return errors.every(isPassing);
  return ['connect', 'read', 'write', 'getaddrinfo'].includes(syscall) || code === 'ECONNRESET' || isLost(error);
}

/** The error for a database that does not answer. It never names the URL, which may hold a password. */
export function unavailable(cause?: unknown): ReachError {
  const reason = cause === undefined ? '' : ` (${messageOf(cause) || Object(cause).code})`;
  const hint = 'Try again shortly. If it lasts, check that PostgreSQL is running where `database` says.';
  return new ReachError(
    { code: 'store_unavailable', message: `The database does not answer${reason}.`, hint },
    { cause },
  );
}

/** Names the cause and the fix where the user can do something about an error of PostgreSQL's. */
export function storeError(error: unknown): unknown {
  if (isPassing(error)) return unavailable(error);
  const { code, severity } = Object(error);
  const known = severity && KNOWN.find(([state]) => state.test(code))?.[1];
  if (!known) return error;
  return new ReachError({ ...known, message: `The database refused: ${messageOf(error)}.` }, { cause: error });
}

function isLost(error: unknown): boolean {
  return !(error instanceof ReachError) && LOST.test(messageOf(error));
}

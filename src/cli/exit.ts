import { CommanderError } from 'commander';
import { type Failure, failureOf, ReachError } from '../base/error.js';
import { safeJson, safeText } from './safe-text.js';

/** The exit statuses. A command sets `process.exitCode` to one and returns, so that its output is flushed. */
export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3, interrupted: 130 } as const;

/** The codes of errors that the command line, the config or the environment must be changed to fix. */
const WRONG_USAGE = /^(invalid|unknown|provider)_|_invalid$|^(store_unwritable|store_not_migrated|cluster_mismatch)$/;

const UNEXPECTED = { code: 'internal', hint: 'Run it again with REACH_DEBUG=1 to see where this came from.' };

/** The error for a command line that cannot be run. It exits with status 2. */
export function usageError(message: string, hint: string): ReachError {
  return new ReachError({ code: 'invalid_usage', message, hint });
}

/** A failure as people read it: the cause, then the fix. */
export function failureText({ code, message, hint }: Failure): string {
  return safeText(`Error (${code}): ${message}\n${hint}`.trimEnd());
}

/** The exit status for an error that stopped a command. */
export function exitStatusOf({ code }: Failure): number {
  return WRONG_USAGE.test(code) ? EXIT.usage : EXIT.failed;
}

/** Ends a command that threw: one message, no stack trace, and the right exit status. */
export function reportError(error: unknown, json: boolean): void {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  const failure = failureOf(error instanceof CommanderError ? fromCommander(error) : error, UNEXPECTED);
  process.exitCode = exitStatusOf(failure);
  if (json) process.stdout.write(`${safeJson({ error: failure }, 2)}\n`);
  process.stderr.write(`${failureText(failure)}\n`);
  if (process.env.REACH_DEBUG) console.error(error);
}

function fromCommander({ code, message }: CommanderError): ReachError {
  if (code === 'commander.help') return usageError('No command was given.', 'Choose one of those above.');
  return usageError(message.replace(/^error: /, ''), 'Add --help to see how the command is used.');
}

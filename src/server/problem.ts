import { STATUS_CODES } from 'node:http';
import { type Failure, ReachError } from '../index.js';

/** An error's status follows from its code. The first pattern that fits decides. */
const STATUSES: [RegExp, number][] = [
  [/^unauthorized$/, 401],
  [/forbidden$|_denied$|^path_/, 403],
  [/not_found$|^unknown_collection$/, 404],
  [/^method_not_allowed$/, 405],
  [/^(no_question|task_unfinished|confirmation_required|cannot_\w+)$|_conflict$/, 409],
  [/_expired$/, 410],
  [/too_large$/, 413],
  [/^queue_full$|^too_many_/, 429],
  [/^caller_left$/, 499],
  [/^(runtime_closed|store_busy|store_full|store_unavailable)$/, 503],
  [/^invalid_(config|schema)$/, 500],
  [/^(invalid|unknown|bad|not_a|undecodable)_/, 400],
];

const RETRY_SECONDS = '1';
const UNEXPECTED = { code: 'internal', message: 'The server failed.', hint: "Its log has the error's details." };

/** What a caller is told of an error. One that we did not expect may hold anything, so it stays in the log. */
export function publicFailure(error: unknown): Failure {
  return error instanceof ReachError ? { code: error.code, message: error.message, hint: error.hint } : UNEXPECTED;
}

/** The HTTP status for a failure. */
export function statusOf({ code }: Failure): number {
  return STATUSES.find(([pattern]) => pattern.test(code))?.[1] ?? 500;
}

/** A failure as RFC 9457 problem details. `error` repeats it in the form that OpenAI's clients show to people. */
export function problem(failure: Failure, status: number = statusOf(failure)): Response {
  const { code, message, hint } = failure;
  const headers: Record<string, string> = { 'content-type': 'application/problem+json' };
  if (status === 401) headers['www-authenticate'] = 'Bearer';
  if (status === 429 || status === 503) headers['retry-after'] = RETRY_SECONDS;
  const error = { code, type: code, message: `${message} ${hint}`.trim() };
  const body = { type: 'about:blank', title: STATUS_CODES[status], status, detail: message, code, hint, error };
  return new Response(JSON.stringify(body), { status, headers });
}

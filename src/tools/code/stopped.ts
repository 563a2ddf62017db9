import type { Failure } from '../../base/error.js';
import { tail } from '../../base/text.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';

/** How long a call may wait for a free sandbox. */
export const QUEUE_MS = 300_000;
const SHOWN_LENGTH = 1200;

/** A tool's timeout. The sandbox keeps the real limit; this only bounds the wait for a free one. */
export function patienceMs({ limits }: Sandboxes): number {
  return limits.seconds * 1000 + QUEUE_MS;
}

/** A failure with the end of what the code had printed, which mostly shows how far it got. */
export function withOutput(failure: Failure, output: string): Failure {
  const last = tail(output, SHOWN_LENGTH).trim();
  return last ? { ...failure, message: `${failure.message}\nIts last output:\n${last}` } : failure;
}

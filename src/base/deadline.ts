import { type Failure, ReachError } from './error.js';

/** Runs `work` with a signal that also aborts after `ms`, with `failure` as its reason. */
export async function withDeadline<T>(
  { ms, failure, signal }: { ms: number; failure: Failure; signal: AbortSignal },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new ReachError(failure)), ms);
  try {
    return await work(AbortSignal.any([signal, deadline.signal]));
  } finally {
    clearTimeout(timer);
  }
}

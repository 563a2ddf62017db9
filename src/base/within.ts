import { setTimeout } from 'node:timers/promises';

/** The result of work, or nothing if it takes longer than `ms`. The work goes on either way. */
export async function within<T>(ms: number | undefined, work: Promise<T>): Promise<T | undefined> {
  if (ms === undefined) return work;
  const timer = new AbortController();
  return Promise.race([work, setTimeout(ms, undefined, { signal: timer.signal })]).finally(() => timer.abort());
}

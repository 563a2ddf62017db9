import { setTimeout } from 'node:timers/promises';

/** Waits, or rejects with the signal's own reason as soon as it aborts. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** The wait before retry number `attempt` (from 0): doubling from `firstMs`, a quarter either way at random. */
export function backoffMs(attempt: number, firstMs: number): number {
  return firstMs * 2 ** attempt * (0.75 + Math.random() / 2);
}

import { addAbortListener } from 'node:events';

/** Settles as `work` does, or rejects with the signal's reason as soon as it aborts. The work goes on either way. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    work
      .then(resolve, (error) => reject(signal.aborted ? signal.reason : error))
      .finally(() => listener[Symbol.dispose]());
  });
}

import { Duplex, pipeline, type Readable, type Writable } from 'node:stream';

/** Where the relay listens, on the sandbox's own loopback. */
export const RELAY_PORT = 3128;

/** Joins two connections until both directions have ended or either fails. */
export function splice(one: Duplex, other: Duplex): void {
  pipeline(one, other, () => {});
  pipeline(other, one, () => {});
}

/** One stream that reads from the first and writes to the second. */
export function duplexOf(readable: Readable, writable: Writable): Duplex {
  // Node documents such a pair, and its types leave it out.
  return Duplex.from({ readable, writable } as never);
}

import { type Duplex, pipeline } from 'node:stream';

/** Where the relay listens, on the sandbox's own loopback. */
export const RELAY_PORT = 3128;

/** Joins two connections until both directions have ended or either fails. */
export function splice(one: Duplex, other: Duplex): void {
  pipeline(one, other, () => {});
  pipeline(other, one, () => {});
}

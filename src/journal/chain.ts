import { hash } from 'node:crypto';
import type { StoredEvent } from './events.js';

/** SHA-256 in hex. It names artifacts and stands for payloads in the chain. */
export function digest(text: string): string {
  return hash('sha256', text);
}

/**
 * The hash that ties an event to all before it; a task's first event follows the task's id.
 * It covers the payload's digest, not the payload, so a payload can be erased and the chain still verified.
 */
export function link(
  previous: string,
  { seq, at, type, path }: Pick<StoredEvent, 'seq' | 'at' | 'type' | 'path'>,
  payloadDigest: string,
): string {
  return digest(`${previous}\n${seq}\n${at}\n${type}\n${payloadDigest}\n${path}`);
}

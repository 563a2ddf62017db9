import type { VNode } from 'preact';
import { type Phrase, t } from '../text.js';

const STATUSES = {
  queued: ['Queued', ''],
  running: ['Running', 'busy'],
  waiting: ['Waiting', 'warn'],
  completed: ['Completed', 'good'],
  failed: ['Failed', 'bad'],
  cancelled: ['Cancelled', ''],
  ok: ['Done', 'good'],
  denied: ['Denied', 'warn'],
  not_found: ['Not found', 'bad'],
  retryable: ['Failed', 'bad'],
  fatal: ['Failed', 'bad'],
  needs_input: ['Needs input', 'warn'],
  ready: ['Ready', 'good'],
  passed: ['Passed', 'good'],
  skipped: ['Skipped', ''],
  active: ['Active', 'good'],
  paused: ['Paused', ''],
  read: ['Reads', ''],
  write: ['Writes', 'info'],
  external: ['External', 'warn'],
  dangerous: ['Dangerous', 'bad'],
  untrusted: ['Untrusted', 'warn'],
  superseded: ['Superseded', ''],
  starting: ['Starting', 'busy'],
  unfinished: ['Unfinished', 'warn'],
  better: ['Better', 'good'],
  worse: ['Worse', 'bad'],
  noise: ['Within chance', ''],
  violation: ['New violation', 'bad'],
} as const satisfies Record<string, [Phrase, string]>;

/** How something stands, or the effect of a tool. */
export type Status = keyof typeof STATUSES;

/** A status in the reader's language. */
export function statusName(status: Status): string {
  return t(STATUSES[status][0]);
}

/** A status, as a word and a colour. */
export function Badge({ status }: { status: Status }): VNode {
  return <span class={`badge ${STATUSES[status][1]}`}>{statusName(status)}</span>;
}

import { parseJson } from '../base/json.js';
import type { Sql } from '../store/database.js';
import type { Checkpoints } from './checkpoints.js';
import { chainOf, taskPages } from './records.js';

/** The record as JSON Lines: every event with its hash, every checkpoint as it was signed, and last the head. */
export async function* exportLines(sql: Sql, checkpoints: Checkpoints): AsyncGenerator<string> {
  const line = (value: object): string => `${JSON.stringify(value)}\n`;
  // Read first, so that all that it vouches for is in the export even while tasks run.
  const head = checkpoints.signer.readHead();
  for await (const page of taskPages(sql)) {
    for (const { id: task } of page) {
      for (const { payload, ...event } of await chainOf(sql, task)) {
        yield line({ kind: 'event', task, ...event, payload: parseJson(payload) ?? payload });
      }
    }
  }
  for await (const row of checkpoints.rows())
    if (row.number <= (head?.number ?? row.number)) yield line({ kind: 'checkpoint', ...row });
  if (head) yield line({ kind: 'head', ...head });
}

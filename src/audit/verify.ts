import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { StoredEvent } from '../journal/events.js';
import type { Sql } from '../store/database.js';
import type { TaskRow } from '../store/tasks.js';
import { type ChainRow, chainFault, type Fault } from './chain-check.js';
import type { Checkpoints } from './checkpoints.js';
import { chainOf, eventsIn, taskPages, type WholeRow } from './records.js';
import { rowFault } from './row-check.js';
import { readSigned } from './signed.js';
import type { Head } from './signer.js';

/** What a check of the whole record found. */
export interface Verification {
  ok: boolean;
  faults: Fault[];
  tasks: number;
  events: number;
  checkpoints: number;
  /** Tasks that are gone, with a signed tombstone. */
  erased: number;
  /** Tasks whose last events nothing has signed: they are running elsewhere, their process died, or they are forged. */
  unsigned: string[];
}

/** Checks every checkpoint, journal, summary and artifact. */
export async function verify(sql: Sql, checkpoints: Checkpoints, head?: Head): Promise<Verification> {
  const { seals, erased, faults, ...signed } = await readSigned(checkpoints, head);
  const found = { tasks: 0, events: 0, ...signed, erased: erased.size, unsigned: [] as string[] };

  for await (const page of taskPages(sql)) {
    for (const task of page) {
      const rows = await chainOf(sql, task.id);
      const own = seals.get(task.id) ?? [];
      seals.delete(task.id);
      const fault = chainFault(task.id, rows, own) ?? (await derivedFault(sql, task, rows));
      if (fault) faults.push(fault);
      else if (own.every(([, seq]) => seq < rows.length)) found.unsigned.push(task.id);
      found.tasks++;
      found.events += rows.length;
    }
  }
  for (const task of seals.keys()) {
    if (!erased.has(task))
      faults.push({ code: 'task_missing', task, message: `Task ${task} is gone, with no tombstone.` });
  }
  for await (const fault of changedArtifacts(sql)) faults.push(fault);
  return { ok: faults.length === 0, faults, ...found };
}

/** What is wrong with the things that a sound journal vouches for. */
async function derivedFault(sql: Sql, task: WholeRow, rows: ChainRow[]): Promise<Fault | undefined> {
  const events = eventsIn(rows);
  const fault = rowFault(task, events);
  if (!fault) return missingArtifact(sql, task, events);
  // The row was read before the journal, and the task may have gone on in between.
  const [now] = await sql.query<WholeRow>('SELECT * FROM tasks WHERE id = ?', task.id);
  return isDeepStrictEqual(now, task) ? fault : undefined;
}

async function missingArtifact(
  sql: Sql,
  { id: task, owner }: TaskRow,
  events: StoredEvent[],
): Promise<Fault | undefined> {
  for (const id of new Set(events.flatMap(artifactsOf))) {
    const found = await sql.query(
      'SELECT 1 FROM artifacts WHERE owner = ? AND id >= ? AND id < ?',
      owner,
      id,
      `${id}g`,
    );
    if (found.length === 0) return { code: 'artifact_missing', task, message: `Task ${task}: artifact ${id} is gone.` };
  }
  return undefined;
}

/** The artifacts that an event refers to, each by its id or the start of it. */
function artifactsOf(event: StoredEvent): string[] {
  const { prompt, request, conversation, compaction, kept, artifacts, content, images } = Object(event);
  const pictures = [images].flat().map((image) => /^artifact:(\w+)/.exec(image?.url)?.[1]);
  const asked = [prompt, request, conversation, compaction?.archive];
  const results = [kept?.artifact, event.type === 'undo.saved' && content, artifacts, pictures];
  return [...asked, ...results].flat().filter((id) => typeof id === 'string');
}

/** One at a time, since each may be large. */
async function* changedArtifacts(sql: Sql): AsyncGenerator<Fault> {
  const select = 'SELECT owner, id, content FROM artifacts WHERE (owner, id) > (?, ?) ORDER BY owner, id LIMIT 1';
  for (let last = { owner: '', id: '' }; ;) {
    const [row] = await sql.query<typeof last & { content: Uint8Array }>(select, last.owner, last.id);
    if (!row) return;
    if (hash('sha256', row.content) !== row.id)
      yield { code: 'artifact_changed', message: `Artifact ${row.id} was changed.` };
    last = row;
  }
}

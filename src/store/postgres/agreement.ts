import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ReachError } from '../../base/error.js';
import { embeddedFile } from '../sqlite/embedded.js';
import type { Statements } from './statements.js';

/** What a node has outside the database, and must have in common with every other. */
export interface Belongings {
  folders: { data: string; workspace: string; workspaces: string };
  auditKey: { file: string; publicKey: string | undefined; create(): string; readHead(): unknown };
}

const SHARED_FOLDERS = ['workspace', 'workspaces'] as const;
/** Holds a folder's id. Its ending keeps every tool from reading, listing or changing it. */
const MARKER = '.reach-volume.key';

/** Where a node has the workspaces. Locks and taint go by a file's path, so that must be the same on all. */
export function mountsOf({ folders }: Belongings): string {
  return `${folders.workspace} and ${folders.workspaces}`;
}

/** The first node records its audit key and marks its workspaces. Any later one that has others is refused. */
export async function agree(sql: Statements, own: Belongings): Promise<void> {
  await sql.lock('settings');
  const rows = await sql.query<{ name: string; value: string }>('SELECT name, value FROM settings');
  if (rows.length === 0) {
    checkUnused(own);
    return record(sql, own);
  }

  const settings = Object.fromEntries(rows.map(({ name, value }) => [name, value]));
  for (const name of SHARED_FOLDERS) {
    const folder = own.folders[name];
    if ((await idOf(folder)) === settings[name]) continue;
    const hint = `Mount the shared volume there. If it is lost for good, write ${settings[name]} into ${join(folder, MARKER)}.`;
    throw mismatch(`${folder} is not the \`${name}\` folder that the other nodes on this database use.`, hint);
  }
  if (own.auditKey.publicKey !== settings.auditKey) {
    const message = `The audit key ${own.auditKey.file} is missing, or is not the one that this database is signed with.`;
    throw mismatch(message, 'Put `data` on the volume that the other nodes use, or set `audit.key` to their key.');
  }
  const [other] = await sql.query<{ folders: string }>(
    'SELECT folders FROM live_nodes WHERE folders <> ?',
    mountsOf(own),
  );
  if (!other) return;
  const message = `This node has the workspaces at ${mountsOf(own)}, and another has them at ${other.folders}.`;
  throw mismatch(message, 'Mount the shared volume at the same path on every node.');
}

/** Makes this node's key and folders those of the cluster. */
export async function record(sql: Statements, { folders, auditKey }: Belongings): Promise<void> {
  const insert = 'INSERT INTO settings VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value';
  await sql.execute(insert, 'auditKey', auditKey.create());
  for (const name of SHARED_FOLDERS) {
    const id = (await idOf(folders[name])) || randomUUID();
    await mkdir(folders[name], { recursive: true });
    await writeFile(join(folders[name], MARKER), `${id}\n`, { flush: true });
    await sql.execute(insert, name, id);
  }
}

/** Going on in an empty database would hide the tasks so far, and leave a gap in the audit for good. */
function checkUnused({ folders, auditKey }: Belongings): void {
  const file = embeddedFile(folders.data);
  if (existsSync(file)) {
    throw new ReachError({
      code: 'store_not_migrated',
      message: `The database is empty, and there is an embedded store at ${file}.`,
      hint: 'Move it to the database with `reach migrate`, or set `data` to another folder to start afresh.',
    });
  }
  if (!auditKey.readHead()) return;
  const message = `The database is empty, but the audit key ${auditKey.file} has signed the tasks of another.`;
  throw mismatch(
    message,
    'Check `database`, restore it from a backup, or set `data` to another folder to start afresh.',
  );
}

async function idOf(folder: string): Promise<string> {
  return (await readFile(join(folder, MARKER), 'utf8').catch(() => '')).trim();
}

function mismatch(message: string, hint: string): ReachError {
  return new ReachError({ code: 'cluster_mismatch', message, hint });
}

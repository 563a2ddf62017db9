import { existsSync } from 'node:fs';
import { copyFile, cp, mkdir, readdir, realpath } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { ReachError } from '../../base/error.js';
import { embeddedFile } from '../../store/sqlite/embedded.js';
import type { Parts } from '../wiring/parts.js';

/** Copies the store, the audit key and the workspaces into a new folder, while tasks go on. */
export async function backUp({ config, folders, store, checkpoints }: Parts, target: string): Promise<void> {
  const folder = await emptyFolder(resolve(target), [folders.workspace, folders.workspaces]);
  await checkpoints.flush();
  // The head comes before the store. One that was newer would say that the store has lost its end.
  for (const ending of ['.head', '']) {
    const file = checkpoints.signer.file + ending;
    if (existsSync(file)) await copyFile(file, join(folder, `audit.key${ending}`));
  }

  if (config.database === undefined) await store.database.query('VACUUM INTO ?', embeddedFile(folder));
  else await (await import('../../store/postgres/dump.js')).dump(config.database, join(folder, 'reach.dump'));

  for (const name of ['workspace', 'workspaces'] as const) {
    if (!existsSync(folders[name])) continue;
    await cp(await realpath(folders[name]), join(folder, name), {
      recursive: true,
      verbatimSymlinks: true,
      preserveTimestamps: true,
    });
  }
}

async function emptyFolder(folder: string, workspaces: string[]): Promise<string> {
  const hint = 'Name a new folder outside the workspaces.';
  if (workspaces.some((workspace) => `${folder}${sep}`.startsWith(`${workspace}${sep}`))) {
    throw new ReachError({ code: 'invalid_request', message: `Agents could read a backup in ${folder}.`, hint });
  }
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if ((await readdir(folder)).length === 0) return folder;
  throw new ReachError({ code: 'invalid_request', message: `The folder ${folder} is not empty.`, hint });
}

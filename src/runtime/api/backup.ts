import { existsSync } from 'node:fs';
import { chmod, copyFile, cp, lstat, mkdir, readdir, realpath } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import { ReachError } from '../../base/error.js';
import { embeddedFile } from '../../store/sqlite/embedded.js';
import type { Parts } from '../wiring/parts.js';

/** Copies the store, the audit key, the workspaces, eval runs and logins into a new folder, while tasks go on. */
export async function backUp({ config, folders, store, checkpoints }: Parts, target: string): Promise<void> {
  const { data, workspace, workspaces } = folders;
  const copied = { workspace, workspaces, evals: join(data, 'evals'), logins: join(data, 'logins') };
  const folder = await emptyFolder(resolve(target), Object.values(copied));
  await checkpoints.flush();
  // The head comes before the store. One that was newer would say that the store has lost its end.
  for (const ending of ['.head', '']) {
    const file = checkpoints.signer.file + ending;
    if (existsSync(file)) await copyFile(file, join(folder, `audit.key${ending}`));
  }

  if (config.database === undefined) await store.database.query('VACUUM INTO ?', embeddedFile(folder));
  else await (await import('../../store/postgres/dump.js')).dump(config.database, join(folder, 'reach.dump'));

  for (const [name, source] of Object.entries(copied)) {
    if (existsSync(source)) await copyLive(await realpath(source), join(folder, name));
  }
}

/** Copies a file or folder that is in use. Unlike a recursive `cp`, it passes over what has gone since it was listed. */
async function copyLive(from: string, to: string): Promise<void> {
  try {
    const found = await lstat(from);
    if (!found.isDirectory()) return await cp(from, to, { verbatimSymlinks: true, preserveTimestamps: true });
    await mkdir(to);
    for (const name of await readdir(from)) await copyLive(join(from, name), join(to, name));
    await chmod(to, found.mode);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || !existsSync(dirname(to))) throw error;
  }
}

async function emptyFolder(folder: string, copied: string[]): Promise<string> {
  const hint = 'Name a new folder outside the workspaces and the data folder.';
  if (copied.some((source) => `${folder}${sep}`.startsWith(`${source}${sep}`))) {
    const message = `The folder ${folder} is within one that is backed up, where agents might also read it.`;
    throw new ReachError({ code: 'invalid_request', message, hint });
  }
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if ((await readdir(folder)).length === 0) return folder;
  throw new ReachError({ code: 'invalid_request', message: `The folder ${folder} is not empty.`, hint });
}

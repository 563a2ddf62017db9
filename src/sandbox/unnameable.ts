import { isUtf8 } from 'node:buffer';
import { readdir } from 'node:fs/promises';
import { sep } from 'node:path';
import { ReachError } from '../base/error.js';
import { isSecretName } from './files/secret-names.js';

/** What a name that is not UTF-8 has, once it is read as text. */
export const UNREADABLE = '\ufffd';

/** A mount cannot name a path that is not UTF-8. So this throws if an entry with such a name is or holds a key file. */
export async function checkUnnameable(folder: string, shown: string): Promise<void> {
  if (!(await holdsKeys(Buffer.from(folder), (name) => !isUtf8(name)).catch(() => true))) return;
  throw new ReachError({
    code: 'path_private',
    message: `Something in ${shown} has a name that is not UTF-8, and may hold keys that a sandbox cannot cover.`,
    hint: 'Ask the user to rename or remove it.',
  });
}

async function holdsKeys(folder: Buffer, counts: (name: Buffer) => boolean): Promise<boolean> {
  for (const entry of await readdir(folder, { withFileTypes: true, encoding: 'buffer' })) {
    if (!counts(entry.name)) continue;
    const path = Buffer.concat([folder, Buffer.from(sep), entry.name]);
    if (isSecretName(String(entry.name)) || String(entry.name) === '.git') return true;
    if (entry.isDirectory() && (await holdsKeys(path, () => true))) return true;
  }
  return false;
}

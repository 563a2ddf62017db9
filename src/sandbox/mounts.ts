import { type Dirent, existsSync } from 'node:fs';
import { dirname, extname, join, posix, relative, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { codeOf, isWithin } from './files/paths.js';
import { isSecretName, plainName } from './files/secret-names.js';
import type { FileView } from './files/view.js';
import { Listings } from './listings.js';
import { isAllPublic, isPublicInGit, isPublicInPackage } from './public-files.js';
import { checkUnnameable, UNREADABLE } from './unnameable.js';

/** Where a sandbox has its workspace, so that the host's layout stays unknown to it. */
export const WORKSPACE = '/workspace';

/** Something of the host, shown at `at` inside a sandbox. */
export interface Share {
  kind: 'writable' | 'read-only';
  from: string;
  at: string;
}

/**
 * One entry of a sandbox's file system. A `repository` is a `.git` folder in the workspace. It is to be read-only,
 * but other sandboxed code could swap it for a link, so it must not be mounted by name.
 */
export type Mount =
  | Share
  | { kind: 'repository'; from: string; at: string }
  | { kind: 'no-folder' | 'no-file' | 'empty-file'; at: string };

/** Folders of installed packages. They are searched only in the workspace, where any folder can be given such a name. */
const PACKAGES = new Set(['node_modules', 'site-packages', '__pycache__']);
/** Folders that are remembered take no turn of the event loop, so other work gets one after this many. */
const FOLDERS_A_TURN = 1000;

const listings = new Listings(mayNeedCover);

/** Where a host path that is shared read-only appears inside: the same path, or on Windows `/C/…`. */
export function insidePath(path: string): string {
  return sep === '/' ? path : posix.join('/', path.replace(':', '').replaceAll(sep, '/'));
}

/** A share, followed by the mounts that make the file rules hold within it. */
export async function guarded(share: Share, view: FileView): Promise<Mount[]> {
  const isInside = (path: string): boolean => path !== share.from && isWithin(share.from, path);
  const hidden = view.hidden.filter(isInside);
  const isShown = (path: string): boolean => isInside(path) && !hidden.some((folder) => isWithin(folder, path));
  const fixed = share.kind === 'writable' ? view.readOnly.filter(isShown) : [];
  return [
    share,
    ...(share.kind === 'writable' ? [...hidden, ...fixed].flatMap((path) => pinsAbove(path, share)) : []),
    ...fixed.flatMap((path) => frozen(path, share)),
    ...(await secretsIn(share, hidden, view.workspace)),
    ...covering(share, hidden),
  ];
}

/** Mounts that hide those of `folders` which lie in a share. */
export function covering(share: Share, folders: string[]): Mount[] {
  const inside = [...new Set(folders)].filter((path) => path !== share.from && isWithin(share.from, path));
  return inside
    .filter((path) => !inside.some((other) => other !== path && isWithin(other, path)))
    .filter((path) => share.kind === 'writable' || existsSync(path))
    .map((path) => ({ kind: 'no-folder', at: pathIn(share, path) }));
}

function pathIn(share: Share, path: string): string {
  return posix.join(share.at, relative(share.from, path).replaceAll(sep, '/'));
}

/** A mount point cannot be renamed, so these keep a guarded path from being carried off with its parent. */
function pinsAbove(path: string, share: Share): Mount[] {
  const parent = dirname(path);
  if (parent === share.from) return [];
  const pin: Mount[] = existsSync(parent) ? [{ kind: 'writable', from: parent, at: pathIn(share, parent) }] : [];
  return [...pinsAbove(parent, share), ...pin];
}

function frozen(path: string, share: Share): Mount[] {
  if (existsSync(path)) return [{ kind: 'read-only', from: path, at: pathIn(share, path) }];
  // Covering what is missing leaves an empty folder of its name, which would not do for a config file.
  return extname(path) ? [] : [{ kind: 'no-folder', at: pathIn(share, path) }];
}

/** The covers for the key files and repositories in a share, outermost first. */
async function secretsIn(share: Share, hidden: string[], workspace: string): Promise<Mount[]> {
  const mounts: Mount[] = [];
  const folders = [share.from];
  for (const [position, folder] of folders.entries()) {
    if ((position + 1) % FOLDERS_A_TURN === 0) await setImmediate();
    const entries = await listings.of(folder).catch((error) => {
      // Its owner could open a closed folder from inside, and find what we did not.
      const isClosed = folder !== share.from && codeOf(error) !== 'ENOENT';
      if (isClosed) mounts.push({ kind: 'no-folder', at: pathIn(share, folder) });
      return [];
    });
    if (entries.some(({ name }) => name.includes(UNREADABLE))) await checkUnnameable(folder, pathIn(share, folder));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (hidden.includes(path)) continue;
      const byName = coverOf(entry, folder, share);
      const kind = byName && !(await isPublic(path, entry, share)) ? byName : undefined;
      if (kind) mounts.push({ kind, from: path, at: pathIn(share, path) });
      const isSearched = entry.isDirectory() && (!PACKAGES.has(entry.name) || isWithin(workspace, path));
      if (isSearched && kind !== 'no-folder') folders.push(path);
    }
  }
  return mounts;
}

/** Packages and git use the names of key files for other things too, so there the content decides. */
async function isPublic(path: string, entry: Dirent, share: Share): Promise<boolean> {
  const names = relative(share.from, path).split(sep);
  if (names.includes('.git')) return isAllPublic(path, entry, isPublicInGit);
  return names.some((name) => PACKAGES.has(name)) && isAllPublic(path, entry, isPublicInPackage);
}

/** Whether an entry could get a cover in any share, or hold something that does. */
function mayNeedCover(entry: Dirent): boolean {
  const { name } = entry;
  return entry.isDirectory() || isSecretName(name) || plainName(name) === '.git' || name === 'config';
}

/** Links need no cover: inside, they lead only to what the sandbox can see anyway. */
function coverOf(entry: Dirent, folder: string, share: Share): Mount['kind'] | undefined {
  const isRepository = share.kind === 'writable' && plainName(entry.name) === '.git';
  const isSecret = isSecretName(entry.name);
  if (entry.isDirectory() && isRepository) return 'repository';
  if (entry.isDirectory()) return isSecret ? 'no-folder' : undefined;
  if (!entry.isFile()) return undefined;
  // Git stops at a config that it cannot read, and does without an empty one.
  if (entry.name === 'config' && folder.split(sep).includes('.git')) return 'empty-file';
  return isSecret || isRepository ? 'no-file' : undefined;
}

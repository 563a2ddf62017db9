import { existsSync } from 'node:fs';
import { lstat, mkdir, readlink, rm, rmdir, symlink } from 'node:fs/promises';
import { dirname } from 'node:path';
import { ReachError } from '../../base/error.js';
import type { Done, ToolContext } from '../../gate/tool.js';
import { atPlace, makeFoldersFor, readBytes, writeAtomically } from '../../sandbox/files/disk.js';
import type { FileView, Place } from '../../sandbox/files/view.js';

/** What was at a path before a call. It is stored in the journal, so its shape must last. */
type Snapshot = { path: string } & (
  | { was: 'absent'; newFolders: number }
  | { was: 'file' | 'folder'; mode: number }
  | { was: 'link'; target: string }
);

/** Records what is at a place now, so that `restore` can put it back. */
export async function saveSnapshot(place: Place, context: ToolContext): Promise<void> {
  const { path } = place;
  const save = (snapshot: Snapshot, content?: Buffer): Promise<void> => context.saveForUndo(snapshot, content);
  const stats = await lstat(path).catch(() => undefined);
  if (!stats) return save({ path, was: 'absent', newFolders: missingFolders(path) });
  if (stats.isSymbolicLink())
    return save({ path, was: 'link', target: await atPlace(place, (held) => readlink(held)) });
  if (stats.isDirectory()) return save({ path, was: 'folder', mode: stats.mode & 0o777 });
  return save({ path, was: 'file', mode: stats.mode & 0o777 }, await readBytes(place));
}

/** Puts back what `saveSnapshot` recorded. With no record, the call never got as far as a change. */
export async function restore({ state, content }: Done<unknown, unknown>, view: FileView): Promise<void> {
  if (!state) return;
  const snapshot = state as Snapshot;
  const place = relocate(view, snapshot.path);
  if (snapshot.was === 'file') return writeAtomically(place, content ?? '', snapshot.mode);
  if (snapshot.was === 'absent') {
    if (existsSync(place.path)) await atPlace(place, (held) => rm(held));
    return removeFoldersFor(place, snapshot.newFolders);
  }
  if (await lstat(place.path).catch(() => undefined)) return;
  await makeFoldersFor(place);
  await atPlace(place, (held) =>
    snapshot.was === 'link' ? symlink(snapshot.target, held) : mkdir(held, { mode: snapshot.mode }).then(() => {}),
  );
}

/** A recorded path under today's rules. If a link now leads it elsewhere, it is no longer the same file. */
export function relocate(view: FileView, path: string): Place {
  const place = view.locate(path, 'remove');
  if (place.path === path) return place;
  const message = `A folder above "${path}" has become a link.`;
  throw new ReachError({ code: 'path_changed', message, hint: 'Put the folder back, or restore the file by hand.' });
}

/** How many folders a write to this path has to make. */
export function missingFolders(path: string): number {
  return existsSync(dirname(path)) ? 0 : 1 + missingFolders(dirname(path));
}

/** Removes up to `count` of the folders that lead to a place, as far as they are empty. */
export async function removeFoldersFor(place: Place, count: number): Promise<void> {
  if (count === 0) return;
  const folder = { ...place, path: dirname(place.path) };
  await atPlace(folder, (held) => rmdir(held)).catch(() => {});
  await removeFoldersFor(folder, count - 1);
}

import { lstatSync } from 'node:fs';
import { lstat, readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import type { Tool } from '../../gate/tool.js';
import { atPlace, makeFoldersFor } from '../../sandbox/files/disk.js';
import { fileError } from '../../sandbox/files/file-error.js';
import type { Files } from '../../sandbox/files/files.js';
import { isWithin } from '../../sandbox/files/paths.js';
import type { FileView, Place } from '../../sandbox/files/view.js';
import { fileTool } from './file-tool.js';
import { missingFolders, relocate, removeFoldersFor } from './snapshot.js';
import { fileResource } from './version.js';

/** What `undo` needs. It is stored in the journal, so its shape must last. */
type Moved = { from: string; to: string; newFolders: number };

/** Makes `move_file`. */
export function moveFileTool(files: Files): Tool {
  return fileTool(files, {
    name: 'move_file',
    description: 'Move or rename a file or folder. `to` is its whole new path. It never overwrites.',
    input: z.object({ from: z.string().min(1), to: z.string().min(1) }),
    effect: 'write',
    trusted: true,
    paths: ({ from, to }) => ({ from: [from, 'remove'], to: [to, 'write'] }),
    async run(_args, { from, to }, { view, context }) {
      if (context.isBarred) await checkWithin(from, context.isBarred);
      const moved: Moved = { from: from.path, to: to.path, newFolders: missingFolders(to.path) };
      await move(view, from, to, () => context.saveForUndo(moved));
      return { from: from.name, to: to.name };
    },
    async undo({ state }, view) {
      if (!state) return;
      const moved = state as Moved;
      const [from, to] = [relocate(view, moved.from), relocate(view, moved.to)];
      const isBack = lstatSync(from.path, { throwIfNoEntry: false }) && !lstatSync(to.path, { throwIfNoEntry: false });
      if (!isBack) await move(view, to, from);
      await removeFoldersFor(to, moved.newFolders);
    },
  });
}

/** A rule knows a file by its path, so moving the folder above would carry it out of the rule. */
async function checkWithin(folder: Place, isBarred: (resource: string) => boolean): Promise<void> {
  if (!lstatSync(folder.path, { throwIfNoEntry: false })?.isDirectory()) return;
  const entries = await readdir(folder.path, { recursive: true, withFileTypes: true });
  if (!entries.some(({ parentPath, name }) => isBarred(fileResource({ path: join(parentPath, name) })))) return;
  const message = `"${folder.name}" holds files that the policy guards.`;
  throw new ReachError({ code: 'policy_denied', message, hint: 'Name single files, each with its new path.' });
}

async function move(view: FileView, from: Place, to: Place, beforeChange?: () => Promise<void>): Promise<void> {
  const guarded = [from, to].find(({ path }) => view.holdsGuarded(path));
  if (guarded) {
    const message = `"${guarded.name}" is or holds the workspace, config, skills or data, which stay where they are.`;
    throw new ReachError({ code: 'path_read_only', message, hint: 'Name single files, each with its new path.' });
  }
  if (isWithin(from.path, to.path)) {
    const message = `"${from.name}" cannot be moved onto or into itself.`;
    throw new ReachError({ code: 'bad_path', message, hint: 'Choose a path outside it.' });
  }
  await atPlace(from, async (source) => {
    await lstat(source);
    await makeFoldersFor(to);
    await atPlace(to, async (target) => {
      if (await lstat(target).catch(() => undefined)) throw fileError({ code: 'EEXIST' }, to.name);
      await beforeChange?.();
      await rename(source, target);
    });
  });
}

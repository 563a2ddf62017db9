import { lstat, rename } from 'node:fs/promises';
import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import type { Tool } from '../../gate/tool.js';
import { atPlace, makeFoldersFor } from '../../sandbox/files/disk.js';
import { fileError } from '../../sandbox/files/file-error.js';
import type { Files } from '../../sandbox/files/files.js';
import { isWithin } from '../../sandbox/files/paths.js';
import type { FileView, Place } from '../../sandbox/files/view.js';
import { fileTool } from './file-tool.js';

/** Makes `move_file`. */
export function moveFileTool(files: Files): Tool {
  return fileTool(files, {
    name: 'move_file',
    description: 'Move or rename a file or folder. `to` is its whole new path. It never overwrites.',
    input: z.object({ from: z.string().min(1), to: z.string().min(1) }),
    effect: 'write',
    trusted: true,
    paths: ({ from, to }) => ({ from: [from, 'remove'], to: [to, 'write'] }),
    async run(_args, { from, to }, { view }) {
      await move(view, from, to);
      return { from: from.name, to: to.name };
    },
  });
}

async function move(view: FileView, from: Place, to: Place): Promise<void> {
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
      await rename(source, target);
    });
  });
}

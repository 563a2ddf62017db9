import { lstat, rmdir, unlink } from 'node:fs/promises';
import { z } from 'zod';
import type { Tool } from '../../gate/tool.js';
import { atPlace } from '../../sandbox/files/disk.js';
import type { Files } from '../../sandbox/files/files.js';
import { diffTo } from './diff.js';
import { fileTool } from './file-tool.js';
import { restore, saveSnapshot } from './snapshot.js';

/** Makes `delete_file`. */
export function deleteFileTool(files: Files): Tool {
  return fileTool(files, {
    name: 'delete_file',
    description: 'Delete one file or empty folder, when the user wants it gone. Not needed before write_file.',
    input: z.object({ path: z.string().min(1) }),
    effect: 'dangerous',
    trusted: true,
    paths: ({ path }) => ({ file: [path, 'remove'] }),
    assess: (_args, { file }) => ({
      command: `delete ${file.name}`,
      reason: `It deletes ${file.name}, in the ${file.area}.`,
      diff: () => diffTo(file, new Uint8Array()),
    }),
    undo: restore,
    async run(_args, { file }, { context }) {
      await saveSnapshot(file, context);
      await atPlace(file, async (path) => ((await lstat(path)).isDirectory() ? rmdir(path) : unlink(path)));
      return { deleted: file.name };
    },
  });
}

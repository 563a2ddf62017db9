import { lstat, rmdir, unlink } from 'node:fs/promises';
import { z } from 'zod';
import type { Tool } from '../../gate/tool.js';
import { atPlace } from '../../sandbox/files/disk.js';
import type { Files } from '../../sandbox/files/files.js';
import { fileTool } from './file-tool.js';

/** Makes `delete_file`. */
export function deleteFileTool(files: Files): Tool {
  return fileTool(files, {
    name: 'delete_file',
    description: 'Delete one file or empty folder, when the user wants it gone. Not needed before write_file.',
    input: z.object({ path: z.string().min(1) }),
    effect: 'dangerous',
    trusted: true,
    paths: ({ path }) => ({ file: [path, 'remove'] }),
    async run(_args, { file }) {
      await atPlace(file, async (path) => ((await lstat(path)).isDirectory() ? rmdir(path) : unlink(path)));
      return { deleted: file.name };
    },
  });
}

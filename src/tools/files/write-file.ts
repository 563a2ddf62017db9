import { z } from 'zod';
import type { Tool } from '../../gate/tool.js';
import { writeAtomically } from '../../sandbox/files/disk.js';
import type { Files } from '../../sandbox/files/files.js';
import { diffTo } from './diff.js';
import { fileTool } from './file-tool.js';
import { restore, saveSnapshot } from './snapshot.js';

/** Makes `write_file`. */
export function writeFileTool(files: Files): Tool {
  return fileTool(files, {
    name: 'write_file',
    description: 'Save text as a file in the workspace, replacing any of that name. To change a part, use edit_file.',
    input: z.object({ path: z.string().min(1), content: z.string() }),
    effect: 'write',
    idempotent: true,
    trusted: true,
    paths: ({ path }) => ({ file: [path, 'write'] }),
    assess: ({ content }, { file }) => ({ diff: () => diffTo(file, Buffer.from(content)) }),
    undo: restore,
    async run({ content }, { file }, { context }) {
      await saveSnapshot(file, context);
      await writeAtomically(file, content);
      return { path: file.name, bytes: Buffer.byteLength(content) };
    },
  });
}

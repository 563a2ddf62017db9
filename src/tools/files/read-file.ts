import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import type { Tool } from '../../gate/tool.js';
import { withFile } from '../../sandbox/files/disk.js';
import type { Files } from '../../sandbox/files/files.js';
import { fileTool } from './file-tool.js';

const MAX_BYTES = 64 * 2 ** 20;

/** Makes `read_file`. */
export function readFileTool(files: Files): Tool {
  return fileTool(files, {
    name: 'read_file',
    description: 'Read a file, whole or a range of its lines. Not for folders or URLs.',
    input: z.object({
      path: z.string().min(1),
      offset: z.int().min(1).optional().describe('First line, from 1'),
      limit: z.int().min(1).optional().describe('Number of lines'),
    }),
    effect: 'read',
    paths: ({ path }) => ({ file: [path, 'read'] }),
    async run({ offset = 1, limit = Infinity }, { file }) {
      const bytes = await withFile(file, async (handle, size) => {
        if (size <= MAX_BYTES) return handle.readFile();
        throw new ReachError({ code: 'file_too_large', message: `"${file.name}" is over 64 MB.`, hint: 'Split it.' });
      });
      const { decodeBuffer } = await import('encoding-sniffer');
      const lines = decodeBuffer(bytes, { defaultEncoding: 'utf-8' }).split(/(?<=\n)/);
      return { path: file.name, content: lines.slice(offset - 1, offset - 1 + limit).join('') };
    },
    toText: ({ content }) => content,
  });
}

import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { formatOf, type Source } from '../../documents/format.js';
import type { Tool } from '../../gate/tool.js';
import { readBytes } from '../../sandbox/files/disk.js';
import type { Files } from '../../sandbox/files/files.js';
import type { FileView, Place } from '../../sandbox/files/view.js';
import { fileTool } from './file-tool.js';
import { lineBreakOf } from './line-break.js';
import { similarFiles } from './similar-files.js';

const MAX_CONTENT_LENGTH = 10_000_000;

type Reading =
  | { path: string; binary: true; bytes: number }
  /** `lines` is given when `content` is not the whole file. */
  | { path: string; content: string; lines?: { first: number; last: number; total: number } };

/** Makes `read_file`. */
export function readFileTool(files: Files): Tool {
  return fileTool(files, {
    name: 'read_file',
    description: 'Read a local file by its path, such as docs/plan.txt. Text, PDF or DOCX.',
    input: z.object({
      path: z.string().min(1),
      offset: z.int().optional().describe('Line to start at, default 1'),
      limit: z.int().optional().describe('Number of lines, default 0 for all'),
      encoding: z.enum(['utf-8', 'gbk', 'big5', 'shift_jis', 'euc-kr', 'windows-1252']).optional(),
    }),
    seldom: ['offset', 'limit', 'encoding'],
    effect: 'read',
    // The gate knows from the resource whether a model wrote this file.
    echoes: false,
    paths: ({ path }) => ({ file: [path, 'read'] }),
    async run(args, { file }, { view, context }): Promise<Reading> {
      // Models count from 0, and write -1 for "all".
      const offset = Math.max(args.offset ?? 1, 1);
      const limit = args.limit && args.limit > 0 ? args.limit : Infinity;
      const bytes = await readBytes(file).catch((error) => suggestAnother(error, view, file));
      const source = { name: file.name, contentType: args.encoding && `text/plain; charset=${args.encoding}` };
      const format = formatOf(bytes, source);
      if (format === 'binary') return { path: file.name, binary: true, bytes: bytes.length };
      if (format === 'pdf' || format === 'docx') {
        const { documentToText } = await import('../../documents/document.js');
        return linesOf(file.name, (await documentToText(bytes, source, context.signal)).text, offset, limit);
      }
      return linesOf(file.name, await plainText(bytes, source), offset, limit);
    },
    toText: readingText,
  });
}

/** The names go in the message, which is marked as outside text, and not in the hint. */
async function suggestAnother(error: unknown, view: FileView, file: Place): Promise<never> {
  if (!(error instanceof ReachError) || error.code !== 'file_not_found') throw error;
  const names = (await similarFiles(view, file)).map((name) => JSON.stringify(name));
  if (names.length === 0) throw error;
  const message = `${error.message} There is ${names.join(', ')}.`;
  throw new ReachError({ code: error.code, message, hint: 'Nothing was read. Call read_file with that name instead.' });
}

/** A page is given as its source, which is what `edit_file` works on. */
async function plainText(bytes: Buffer, source: Source): Promise<string> {
  const { checkDecoded, sourceText } = await import('../../documents/decode.js');
  try {
    return checkDecoded(sourceText(bytes, source));
  } catch (error) {
    if (!(error instanceof ReachError)) throw error;
    throw new ReachError({ code: error.code, message: error.message, hint: 'Read it again with its `encoding`.' });
  }
}

function linesOf(path: string, text: string, first: number, limit: number): Reading {
  let start = text.length;
  let end = text.length;
  let total = 0;
  const lineEnd = lineBreakOf(text).slice(-1);
  for (let at = 0; at < text.length; at = text.indexOf(lineEnd, at) + 1 || text.length) {
    total++;
    if (total === first) start = at;
    if (total === first + limit) end = at;
  }
  if (first > Math.max(total, 1)) {
    throw new ReachError({ code: 'bad_range', message: `"${path}" has ${total} lines.`, hint: 'Lower `offset`.' });
  }
  if (end - start > MAX_CONTENT_LENGTH) {
    const message = `"${path}" has ${total} lines, and those asked for hold over ${MAX_CONTENT_LENGTH} characters.`;
    throw new ReachError({ code: 'bad_range', message, hint: 'Read a part with `offset` and `limit`.' });
  }
  const content = text.slice(start, end);
  if (content.length === text.length) return { path, content };
  return { path, content, lines: { first, last: Math.min(first + limit - 1, total), total } };
}

function readingText(reading: Reading): string {
  if ('binary' in reading) return `${reading.path} is a binary file of ${reading.bytes} bytes, with no text to read.`;
  const { content, lines } = reading;
  if (lines) return `Lines ${lines.first}-${lines.last} of ${lines.total}:\n${content}`;
  return content || 'The file is empty.';
}

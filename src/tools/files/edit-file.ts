import { z } from 'zod';
import { messageOf, ReachError } from '../../base/error.js';
import { formatOf } from '../../documents/format.js';
import type { Tool } from '../../gate/tool.js';
import { readBytes, writeAtomically } from '../../sandbox/files/disk.js';
import type { Files } from '../../sandbox/files/files.js';
import { diffTo } from './diff.js';
import { fileTool } from './file-tool.js';
import { lineBreakOf } from './line-break.js';
import { restore, saveSnapshot } from './snapshot.js';

const MAX_EDITED_LENGTH = 100_000_000;

const input = z.object({
  path: z.string().min(1),
  old_text: z.string().min(1).describe('Exactly as in the file, and long enough to occur once'),
  new_text: z.string(),
  replace_all: z.boolean().optional(),
});

type Edit = z.infer<typeof input>;

/** Makes `edit_file`. */
export function editFileTool(files: Files): Tool {
  return fileTool(files, {
    name: 'edit_file',
    description: 'Replace a passage in a text file that you have read. For a new file, use write_file.',
    input,
    seldom: ['replace_all'],
    effect: 'write',
    trusted: true,
    paths: ({ path }) => ({ file: [path, 'edit'] }),
    async assess(edit, { file }) {
      const edited = async (): Promise<Buffer> => applyEdit(await readBytes(file), edit).bytes;
      // Nobody is asked to approve an edit that cannot apply.
      if (file.area === 'project') await edited();
      return { diff: () => edited().then((bytes) => diffTo(file, bytes), messageOf) };
    },
    undo: restore,
    async run(edit, { file }, { context }) {
      const { bytes, replacements } = applyEdit(await readBytes(file), edit);
      await saveSnapshot(file, context);
      await writeAtomically(file, bytes);
      return { path: file.name, replacements };
    },
  });
}

/** Changes the passage and no other byte: the byte order mark and the line endings stay as they were. */
function applyEdit(original: Buffer, edit: Edit): { bytes: Buffer; replacements: number } {
  const encoding = original[0] === 0xff ? 'utf16le' : 'utf8';
  const text = original.toString(encoding);
  const isText = ['text', 'html'].includes(formatOf(original, {}));
  if (!isText || !Buffer.from(text, encoding).equals(original)) {
    const message = `"${edit.path}" is not UTF-8 or UTF-16LE text, and an edit would damage it.`;
    throw new ReachError({ code: 'not_editable', message, hint: 'Save a changed copy with write_file.' });
  }

  // A model writes \n whatever the file has.
  const lineBreak = lineBreakOf(text);
  const asInFile = (passage: string): string => (lineBreak === '\n' ? passage : passage.replace(/\r?\n/g, lineBreak));
  const sought = [asInFile(edit.old_text), edit.old_text].find((passage) => text.includes(passage));
  if (sought === undefined) {
    const hint = 'Nothing was changed. Read the file and copy the passage exactly, with its spaces and line breaks.';
    throw new ReachError({ code: 'text_not_found', message: `old_text is not in "${edit.path}".`, hint });
  }
  if (!edit.replace_all && text.indexOf(sought) !== text.lastIndexOf(sought)) {
    const hint = 'Add the lines around it, or set `replace_all`.';
    throw new ReachError({ code: 'text_ambiguous', message: `old_text is in "${edit.path}" more than once.`, hint });
  }

  const parts = text.split(sought);
  const replacements = parts.length - 1;
  if (text.length + replacements * (edit.new_text.length - sought.length) > MAX_EDITED_LENGTH) {
    const message = `"${edit.path}" would have over ${MAX_EDITED_LENGTH} characters.`;
    throw new ReachError({ code: 'file_too_large', message, hint: 'Replace less.' });
  }
  return { bytes: Buffer.from(parts.join(asInFile(edit.new_text)), encoding), replacements };
}

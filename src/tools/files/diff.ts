import { readBytes } from '../../sandbox/files/disk.js';
import type { Place } from '../../sandbox/files/view.js';
import { lineBreakOf } from './line-break.js';

/** Lines added and removed. Finding the shortest diff costs their square, so beyond this it is not sought. */
const MAX_EDITS = 1000;

/** What replacing a file's content would change, as a unified diff for whoever approves. */
export async function diffTo(file: Place, content: Uint8Array): Promise<string> {
  const [{ createPatch, OMIT_HEADERS }, { sourceText }] = await Promise.all([
    import('diff'),
    import('../../documents/decode.js'),
  ]);
  const textOf = (bytes: Uint8Array): string => {
    try {
      const text = sourceText(bytes, { name: 'text' });
      return lineBreakOf(text) === '\r' ? text.replaceAll('\r', '\r\n') : text;
    } catch {
      return `(${bytes.length} bytes that are not text)\n`;
    }
  };
  const before = await readBytes(file).then(textOf, () => '');
  const after = textOf(content);
  const options = { maxEditLength: MAX_EDITS, headerOptions: OMIT_HEADERS };
  const hunks = createPatch(file.name, before, after, undefined, undefined, options) ?? wholeHunk(before, after);
  // The library's own header would spell a Chinese name in octal.
  const name = /\p{Cc}/u.test(file.name) ? JSON.stringify(file.name) : file.name;
  return `--- ${name}\n+++ ${name}\n${hunks}`;
}

function wholeHunk(before: string, after: string): string {
  const [removed = [], added = []] = [before, after].map((text) => (text ? text.replace(/\n$/, '').split('\n') : []));
  const header = `@@ -1,${removed.length} +1,${added.length} @@`;
  return `${[header, ...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)].join('\n')}\n`;
}

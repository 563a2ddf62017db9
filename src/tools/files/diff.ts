import { readBytes } from '../../sandbox/files/disk.js';
import type { Place } from '../../sandbox/files/view.js';

/** Lines added and removed. Finding the shortest diff costs their square, so beyond this it is not sought. */
const MAX_EDITS = 1000;

/** What replacing a file's content would change, as a unified diff for whoever approves. */
export async function diffTo(file: Place, content: Uint8Array): Promise<string> {
  const [{ createTwoFilesPatch, FILE_HEADERS_ONLY }, { sourceText }] = await Promise.all([
    import('diff'),
    import('../../documents/decode.js'),
  ]);
  const textOf = (bytes: Uint8Array): string => {
    try {
      return sourceText(bytes, { name: 'text' });
    } catch {
      return `(${bytes.length} bytes that are not text)\n`;
    }
  };
  const before = await readBytes(file).then(textOf, () => '');
  const after = textOf(content);
  const options = { maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(file.name, file.name, before, after, undefined, undefined, options) ??
    wholeDiff(file, before, after)
  );
}

function wholeDiff({ name }: Place, before: string, after: string): string {
  const [removed = [], added = []] = [before, after].map((text) => (text ? text.replace(/\n$/, '').split('\n') : []));
  const header = [`--- ${name}`, `+++ ${name}`, `@@ -1,${removed.length} +1,${added.length} @@`];
  return `${[...header, ...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)].join('\n')}\n`;
}

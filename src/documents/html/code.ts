import { fenceFor } from './inline.js';
import { type Element, findAll, type Node, textOf } from './tree.js';

const LANGUAGE = /(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+)([\w+#-]+)/;
const NO_LANGUAGE = /^(none|default|plain|plaintext|text|undefined|nohighlight)$/;

/** A fenced block for a `<pre>`, with its language where the page names it. */
export function codeBlock(pre: Element): string {
  const pieces: string[] = [];
  for (const part of codeIn(pre)) collect(part, pieces);
  const code = pieces.join('').replaceAll('\u00a0', ' ').replace(/\r\n?/g, '\n').replace(/^\n+/, '').trimEnd();
  const fence = fenceFor(code, 3);
  return code && `${fence}${languageOf(pre)}\n${code}\n${fence}`;
}

/** Beside its `<code>`, a `<pre>` may hold a label and buttons. */
function codeIn(pre: Element): Element[] {
  const [code, another] = findAll(pre, ({ tag }) => tag === 'code');
  const hasOwnText = pre.children.some((child) =>
    typeof child === 'string' ? child.trim() : child.tag === 'span' && textOf(child),
  );
  return code && !another && !hasOwnText ? [code] : [pre];
}

/** Highlighters end a line with a newline, a `<br>` or a block of its own. */
function collect(node: Node, pieces: string[]): void {
  if (typeof node === 'string' || node.tag === 'br') {
    pieces.push(typeof node === 'string' ? node : '\n');
    return;
  }
  if (node.tag === 'button') return;
  for (const child of node.children) collect(child, pieces);
  if (node.breaksLine && !pieces.at(-1)?.endsWith('\n')) pieces.push('\n');
}

function languageOf(pre: Element): string {
  for (const element of [...codeIn(pre), pre, pre.parent, pre.parent?.parent]) {
    const { class: classes = '', 'data-language': language, 'data-lang': lang } = element?.attributes ?? {};
    const name = language ?? lang ?? LANGUAGE.exec(classes)?.[1];
    if (name && /^[\w+#-]+$/.test(name)) return NO_LANGUAGE.test(name) ? '' : name.toLowerCase();
  }
  return '';
}

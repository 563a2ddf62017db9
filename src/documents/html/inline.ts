import { escapeMarkdown } from '../../base/markdown.js';
import { type Element, lineOf, type Node, words } from './tree.js';

/** What surrounds a run of text. */
export interface InlineContext {
  /** What relative links are relative to. */
  base: string | undefined;
  /** The marks that are open already, which Markdown cannot nest. */
  open: string[];
}

const MARKS = new Map([
  ['b', '**'],
  ['strong', '**'],
  ['i', '*'],
  ['em', '*'],
  ['s', '~~'],
  ['del', '~~'],
  ['strike', '~~'],
]);
const CODE = words('code kbd samp tt pre');
const LAZY_SOURCES = [
  'data-src',
  'data-original',
  'data-lazy-src',
  'data-actualsrc',
  'data-lazyload',
  'zoomfile',
  'file',
];

/** Pictures no larger than this are icons, spacers and trackers. */
const ICON_SIZE = 32;
const IMAGE_FILE = /\.(png|jpe?g|gif|webp|avif|svg)$/i;
const EMOJI = /^\p{Extended_Pictographic}\P{L}{0,10}$/u;

const MAY_HOLD_SYNTAX = /[*`\\_\]<&~]/;
/** TeX that a script would have typeset. */
const RAW_MATHS = /(\$\$[^$]{1,2000}\$\$|\$[^$\s][^$]{0,200}(?<=[\\_^][^$]*)(?<!\s)\$|\\[([].{1,500}?\\[)\]])/;

/** Markdown for text-level content. A `<br>` gives a newline; other white space is single spaces. */
export function inline(node: Node, context: InlineContext): string {
  if (typeof node === 'string') return escapeText(node.replace(/\s{2,}|[^\S ]/g, ' '));
  const { tag } = node;
  if (tag === 'br') return '\n';
  if (tag === 'img') return image(node, context.base);
  if (tag === 'math') return node.attributes.display === 'block' ? `\n$$${lineOf(node)}$$\n` : `$${lineOf(node)}$`;
  if (tag === 'input') return 'checked' in node.attributes ? '[x] ' : '[ ] ';
  if (CODE.has(tag)) return codeSpan(lineOf(node));
  const mark = tag === 'a' ? '[' : MARKS.get(tag);
  if (mark && !context.open.includes(mark)) {
    const text = inlineChildren(node, { ...context, open: [...context.open, mark] });
    return tag === 'a' ? link(text, node, context.base) : emphasis(text, mark);
  }
  const text = inlineChildren(node, context);
  // Unmarked, 10² would read as 102.
  if ((tag === 'sup' || tag === 'sub') && /^[\w+−-]{1,12}$/.test(text)) return `<${tag}>${text}</${tag}>`;
  return node.breaksLine ? `\n${text}\n` : text;
}

function inlineChildren(element: Element, context: InlineContext): string {
  return joinInline(element.children.map((child) => inline(child, context)));
}

/** Joins pieces of inline Markdown. Bold that ends and starts again at once is one run. */
export function joinInline(pieces: string[]): string {
  return pieces.length === 1 ? (pieces[0] ?? '') : pieces.join('').replace(/(?<![\\*])\*{4}(?!\*)/g, '');
}

function escapeText(text: string): string {
  if (!MAY_HOLD_SYNTAX.test(text)) return text;
  const parts = text.split(RAW_MATHS);
  return parts.map((part, index) => (index % 2 ? part : escapeMarkdown(part))).join('');
}

/** Applies `wrap` to a text without its outer white space, which Markdown does not allow inside a mark. */
function around(text: string, wrap: (core: string) => string): string {
  const core = text.trim();
  if (!core) return text;
  const start = text.length - text.trimStart().length;
  return text.slice(0, start) + wrap(core) + text.slice(start + core.length);
}

function emphasis(text: string, mark: string): string {
  const lines = text.split('\n').map((line) => around(line, (core) => mark + core + mark));
  return lines.join('\n');
}

/** Makes inline Markdown a link to the target of an anchor. Links within the page, and to scripts, stay text. */
export function link(text: string, anchor: Element, base: string | undefined): string {
  const href = anchor.attributes.href?.trim();
  if (!href || href.startsWith('#')) return text;
  // A picture that links to its own larger copy.
  if (IMAGE_FILE.test(href) && /^\s*!\[[^\]]*\]\(\S+\)\s*$/.test(text)) return text;
  const url = absolute(href, base);
  if (!url) return text;
  return around(text, (core) => (core === url ? `<${url}>` : `[${label(core)}](${url})`));
}

function label(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  const balanced = line.split('[').length === line.split(']').length;
  return balanced ? line : line.replace(/(?<!\\)[[\]]/g, '\\$&');
}

function image({ attributes }: Element, base: string | undefined): string {
  if (EMOJI.test(attributes.alt ?? '')) return attributes.alt ?? '';
  if (Number(attributes.width) <= ICON_SIZE && Number(attributes.height) <= ICON_SIZE) return '';
  const candidates = (attributes['data-srcset'] ?? attributes.srcset)?.trim().split(/,?\s/, 1)[0];
  const sources = [...LAZY_SOURCES.map((name) => attributes[name]), attributes.src, candidates];
  const source = sources.find((text) => text && /[./]/.test(text) && !text.startsWith('data:'));
  const url = source && absolute(source, base);
  return url ? `![${label(escapeText(attributes.alt?.trim() ?? ''))}](${url})` : '';
}

function absolute(reference: string, base: string | undefined): string | undefined {
  const url = URL.parse(reference, base);
  if (url ? !/^(https?|ftp|mailto|tel):$/.test(url.protocol) : base) return undefined;
  const readable = (url?.href ?? reference).replace(/(?:%[89A-F][\dA-F])+/g, asLetters);
  return readable
    .replace(/[\s<>]/g, encodeURIComponent)
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
}

/** A Chinese character takes nine in a URL. Written as itself, it leads to the same place at a fraction of the tokens. */
function asLetters(escapes: string): string {
  const text = Buffer.from(escapes.replaceAll('%', ''), 'hex').toString();
  return /^\p{L}+$/u.test(text) ? text : escapes;
}

function codeSpan(code: string): string {
  if (!code) return '';
  const ticks = fenceFor(code, 1);
  return ticks.length > 1 ? `${ticks} ${code} ${ticks}` : ticks + code + ticks;
}

/** A run of at least `least` backticks that is longer than any in the code. */
export function fenceFor(code: string, least: number): string {
  const runs: string[] = code.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), least));
}

import { codeBlock } from './code.js';
import { type InlineContext, inline, joinInline, link } from './inline.js';
import { isDataTable, pipeTable } from './table.js';
import { type Element, elementsOf, isHeading, type Node } from './tree.js';

interface Context extends InlineContext {
  /** How many lists and quotes are open. */
  depth: number;
  /** An anchor round whole blocks, as on a card. Its first line of text takes the link. */
  card?: { anchor?: Element };
}

/** Lists and quotes nested deeper than this are written flat, so that indentation cannot outgrow the text. */
const MAX_INDENT = 12;
const BLOCK_SYNTAX = /^(?=#{1,6} |>|[-+] |[-=]+$)|(?<=^\d{1,9})(?=[.)] )/;
const LIST = /^(- |\d+\. )/;

/** Markdown for an element and all that it holds. Links are made absolute against `base`. */
export function toMarkdown(root: Element, base: string | undefined): string {
  return blocksOf([root], { base, open: [], depth: 0 }).join('\n\n');
}

function blocksOf(nodes: Node[], context: Context, blocks: string[] = []): string[] {
  let run: string[] = [];
  const flush = (): void => {
    const text = paragraph(joinInline(run));
    if (text) blocks.push(linkCard(text, context));
    run = [];
  };
  for (const node of nodes) {
    if (typeof node === 'string' || !node.breaksLine) {
      run.push(inline(node, context));
      continue;
    }
    flush();
    const text = block(node, context);
    if (text) blocks.push(text);
    if (text !== undefined) continue;
    const isCard = node.tag === 'a' && node.attributes.href;
    blocksOf(node.children, isCard ? { ...context, card: { anchor: node } } : context, blocks);
  }
  flush();
  return blocks;
}

/** Markdown for an element with a syntax of its own; nothing for a mere container. */
function block(element: Element, context: Context): string | undefined {
  if (isHeading(element)) return heading(element, context);
  const deeper = context.depth < MAX_INDENT && { ...context, depth: context.depth + 1 };
  switch (element.tag) {
    case 'pre':
      return codeBlock(element);
    case 'code':
      return elementsOf(element).some(({ tag }) => tag === 'pre') ? undefined : codeBlock(element);
    case 'hr':
      return '---';
    case 'table':
      return isDataTable(element) ? table(element, context) : undefined;
    case 'ul':
    case 'ol':
      return deeper ? list(element, deeper) : undefined;
    case 'blockquote':
      return deeper ? quote(blocksOf(element.children, deeper).join('\n\n')) : undefined;
    default:
      return undefined;
  }
}

function paragraph(text: string): string {
  if (!text.trim()) return '';
  const lines = text.split('\n').map((line) => line.trim().replace(/ {2,}/g, ' ').replace(BLOCK_SYNTAX, '\\'));
  return lines
    .join('\n')
    .trim()
    .replace(/\n{3,}/g, '\n\n');
}

function oneLine(element: Element, context: Context): string {
  return inline(element, context).replace(/\s+/g, ' ').trim();
}

function linkCard(text: string, { card, base }: Context): string {
  if (!card?.anchor || text.startsWith('![')) return text;
  const linked = link(text, card.anchor, base);
  card.anchor = undefined;
  return linked;
}

function heading(element: Element, context: Context): string | undefined {
  // A heading that was never closed holds the rest of the page.
  if (elementsOf(element).filter((child) => child.breaksLine).length > 2) return undefined;
  const text = oneLine(element, { ...context, open: [...context.open, '**'] });
  return text && `${'#'.repeat(Number(element.tag[1]))} ${linkCard(text, context)}`;
}

function table(element: Element, context: Context): string | undefined {
  const grid = pipeTable(element, (cell) => oneLine(cell, context));
  const caption = elementsOf(element).find(({ tag }) => tag === 'caption');
  return grid && caption ? `${oneLine(caption, context)}\n\n${grid}` : grid;
}

function quote(text: string): string {
  if (!text) return '';
  return text.replace(/^(?=.)/gm, ' ').replace(/^/gm, '>');
}

function list(element: Element, context: Context): string {
  const items: string[][] = [];
  for (const child of element.children) {
    // What stands between items, such as a sublist, belongs to the item before it.
    const previous = typeof child !== 'string' && child.tag === 'li' ? undefined : items.at(-1);
    const blocks = blocksOf([child], context, previous);
    if (!previous && blocks.length > 0) items.push(blocks);
  }
  const start = Number.parseInt(element.attributes.start ?? '', 10);
  const first = start >= 0 && start < 1e9 ? start : 1;
  return items.map((blocks, index) => item(element.tag === 'ol' ? `${first + index}. ` : '- ', blocks)).join('\n');
}

function item(marker: string, blocks: string[]): string {
  const text = blocks.map((part, index) => (index === 0 ? '' : LIST.test(part) ? '\n' : '\n\n') + part).join('');
  return marker + text.replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
}

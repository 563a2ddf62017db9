import { Parser } from 'htmlparser2';
import { ReachError } from '../../base/error.js';

/** An element, reduced to what conversion needs. */
export interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  parent: Element | undefined;
  children: Node[];
  /** Whether it is a block or holds one. */
  breaksLine: boolean;
  /** Its place among the page's elements, from 0. The root comes last. */
  number: number;
}

/** An element or a text. */
export type Node = Element | string;

const MAX_DEPTH = 2000;
const MAX_ELEMENTS = 1_000_000;

/** Makes a set of the words of a text. */
export function words(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}

const BLOCKS = words(`address article aside blockquote body caption center dd details dialog div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre section
  summary table tbody td tfoot th thead tr ul`);

/** The parser ends an open cell or item only if nothing is left open inside it; browsers end it regardless. */
const CONTAINERS = new Map([
  ['td', words('tr table')],
  ['th', words('tr table')],
  ['tr', words('tbody thead tfoot table')],
  ['li', words('ul ol menu nav td')],
]);

/** Parses HTML as found on the web. Throws `document_too_deep` or `document_too_large` for an absurd page. */
export function parseHtml(html: string): Element {
  const root: Element = { tag: 'html', attributes: {}, parent: undefined, children: [], breaksLine: true, number: 0 };
  const open: Element[] = [];
  let current = root;
  const parser = new Parser({
    onopentag(tag, attributes): void {
      if (open.push(current) > MAX_DEPTH) throw tooDeep();
      if (root.number === MAX_ELEMENTS) throw tooMany();
      current = append(parentFor(tag, current), tag, attributes, root.number++);
    },
    onclosetag(): void {
      current = open.pop() ?? root;
    },
    ontext(text): void {
      const { children } = current;
      const last = children.length - 1;
      // Most elements hold one text, and `push` would make room for many.
      if (last < 0) current.children = [text];
      else if (typeof children[last] === 'string') children[last] += text;
      else children.push(text);
    },
  });
  parser.end(html);
  return root;
}

function parentFor(tag: string, current: Element): Element {
  const containers = CONTAINERS.get(tag);
  if (!containers) return current;
  const sibling = closest(current, (element) => element.tag === tag || containers.has(element.tag));
  return sibling?.tag === tag && sibling.parent ? sibling.parent : current;
}

function append(parent: Element, tag: string, attributes: Element['attributes'], number: number): Element {
  const element: Element = { tag, attributes, parent, children: [], breaksLine: BLOCKS.has(tag), number };
  parent.children.push(element);
  if (!element.breaksLine) return element;
  for (let above: Element | undefined = parent; above && !above.breaksLine; above = above.parent) {
    above.breaksLine = true;
  }
  return element;
}

function tooDeep(): ReachError {
  return new ReachError({
    code: 'document_too_deep',
    message: `The page nests its elements more than ${MAX_DEPTH} deep.`,
    hint: 'It is not a readable page. Use another source.',
  });
}

function tooMany(): ReachError {
  return new ReachError({
    code: 'document_too_large',
    message: `The document has more than ${MAX_ELEMENTS.toLocaleString('en')} elements.`,
    hint: 'Split it, or use another source, such as the same data as CSV.',
  });
}

/** The element itself or its nearest ancestor that passes the test. */
export function closest(start: Element | undefined, test: (element: Element) => boolean): Element | undefined {
  let element = start;
  while (element && !test(element)) element = element.parent;
  return element;
}

/** An element and its ancestors. */
export function lineage(start: Element | undefined): Set<Element> {
  const elements = new Set<Element>();
  for (let element = start; element; element = element.parent) elements.add(element);
  return elements;
}

/** The children that are elements. */
export function elementsOf(parent: Element): Element[] {
  return parent.children.filter((child) => typeof child !== 'string');
}

/** The descendants that pass the test, in order. It does not look inside those that do. */
export function findAll(root: Element, test: (element: Element) => boolean, found: Element[] = []): Element[] {
  for (const child of root.children) {
    if (typeof child === 'string') continue;
    if (test(child)) found.push(child);
    else findAll(child, test, found);
  }
  return found;
}

/** Removes the descendants that pass the test. */
export function removeAll(root: Element, test: (element: Element) => boolean): void {
  let removed: Set<Node> | undefined;
  for (const child of root.children) {
    if (typeof child === 'string') continue;
    if (test(child)) removed = (removed ?? new Set()).add(child);
    else removeAll(child, test);
  }
  if (removed) root.children = root.children.filter((child) => !removed.has(child));
}

/** The text of a node, with its white space as written. */
export function textOf(node: Node): string {
  if (typeof node === 'string') return node;
  if (node.tag === 'br') return '\n';
  let text = '';
  for (const child of node.children) text += textOf(child);
  return text;
}

/** The text of a node on one line. */
export function lineOf(node: Node): string {
  return textOf(node).replace(/\s+/g, ' ').trim();
}

/** Whether an element is one of `h1` to `h6`. */
export function isHeading(element: Element): boolean {
  return /^h[1-6]$/.test(element.tag);
}

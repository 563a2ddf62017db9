import { closest, type Element } from './tree.js';

/** How much text an element holds, in letters. */
export interface Size {
  text: number;
  /** The part of the text that is in links. */
  linked: number;
  links: number;
  /** How many of its lines are one long link, as the headline of another page is. */
  headlines: number;
  /** The part of the text that reads as content: long runs with few links. */
  prose: number;
  /** The prose of its own paragraphs, as opposed to that of containers in it. */
  own: number;
  /** The text that stands directly in it, in no child. */
  bare: number;
}

/** The sizes of the elements of a tree. */
export type Sizes = (element: Element) => Size;

/** A run of text this long counts in full as prose; a shorter one in proportion. */
const FULL_PROSE = 100;
const HEADLINE_LENGTH = 15;
const PARAGRAPH = /^(p|pre|ul|ol|dl|blockquote|h\d)$/;
const FIELDS = 7;

/** A page is measured many times over, and a map of objects would be most of a dense page's cost. */
class SizeTable {
  readonly #values: Float64Array;

  constructor(elements: number) {
    this.#values = new Float64Array(elements * FIELDS);
  }

  set({ number }: Element, size: Size): void {
    const values = this.#values;
    const at = number * FIELDS;
    values[at] = size.text;
    values[at + 1] = size.linked;
    values[at + 2] = size.links;
    values[at + 3] = size.headlines;
    values[at + 4] = size.prose;
    values[at + 5] = size.own;
    values[at + 6] = size.bare;
  }

  /** All zeros for an element that was not measured. */
  get({ number }: Element): Size {
    const field = (offset: number): number => this.#values[number * FIELDS + offset] as number;
    return {
      text: field(0),
      linked: field(1),
      links: field(2),
      headlines: field(3),
      prose: field(4),
      own: field(5),
      bare: field(6),
    };
  }
}

/** Measures every element under a root, in one pass, as if the `ignored` ones were not there. */
export function measure(root: Element, ignored?: Set<Element>): Sizes {
  const page = closest(root, ({ parent }) => !parent) as Element;
  const sizes = new SizeTable(page.number + 1);

  function visit(element: Element, inLink: boolean): Size {
    const isLink = element.tag === 'a' && /^[^#]/.test(element.attributes.href ?? '');
    const size = { text: 0, linked: 0, links: 0, headlines: 0, prose: 0, own: 0, bare: 0 };
    const run = { text: 0, linked: 0, links: isLink ? 1 : 0 };
    for (const child of element.children) {
      if (typeof child === 'string') {
        const length = lengthOf(child);
        run.text += length;
        size.bare += length;
        if (inLink || isLink) run.linked += length;
        continue;
      }
      if (ignored?.has(child)) continue;
      const inner = visit(child, inLink || isLink);
      const sum = child.breaksLine ? size : run;
      sum.text += inner.text;
      sum.linked += inner.linked;
      sum.links += inner.links;
      if (!child.breaksLine) continue;
      size.prose += inner.prose;
      size.headlines += inner.headlines;
      if (isParagraph(child)) size.own += inner.prose;
    }
    const prose = proseOf(run.text, run.linked);
    size.text += run.text;
    size.linked += run.linked;
    size.links += run.links;
    size.prose += prose;
    size.own += prose;
    if (run.linked > HEADLINE_LENGTH && run.linked > run.text * 0.8) size.headlines++;
    sizes.set(element, size);
    return size;
  }

  visit(root, false);
  return (element) => sizes.get(element);
}

/** Whether an element is a unit of running text, as opposed to a container of such. */
export function isParagraph({ tag }: Element): boolean {
  return PARAGRAPH.test(tag);
}

function proseOf(text: number, linked: number): number {
  const plain = text - linked;
  return plain && plain * Math.min(1, plain / FULL_PROSE) * (plain / text);
}

/** Visible characters. One of Chinese, Japanese or Korean says about as much as two and a half letters. */
export function lengthOf(text: string): number {
  let length = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 0x3000) length += 2.5;
    else if (code > 32 && code !== 0xa0 && code !== 0x3000) length++;
  }
  return length;
}

import type { Element } from './tree.js';

/** How much text an element holds, in characters of English. */
export interface Size {
  text: number;
  /** The part of the text that is in links. */
  linked: number;
  links: number;
  /** The part that reads as content: long runs with few links. */
  prose: number;
  /** The prose of the element's own paragraphs, as opposed to that of containers in it. */
  own: number;
}

/** The sizes of the elements of a tree. */
export type Sizes = (element: Element) => Size;

const NOTHING: Size = { text: 0, linked: 0, links: 0, prose: 0, own: 0 };
const FULL_PROSE = 100;

/** Measures every element under a root, in one pass. */
export function measure(root: Element): Sizes {
  const sizes = new Map<Element, Size>();

  function visit(element: Element, inLink: boolean): Size {
    const isLink = element.tag === 'a' && element.attributes.href !== undefined;
    const size = { ...NOTHING, links: isLink ? 1 : 0 };
    let runText = 0;
    let runLinked = 0;
    for (const child of element.children) {
      if (typeof child === 'string') {
        const length = lengthOf(child);
        runText += length;
        if (inLink || isLink) runLinked += length;
        continue;
      }
      const inner = visit(child, inLink || isLink);
      size.links += inner.links;
      if (child.breaksLine) {
        size.text += inner.text;
        size.linked += inner.linked;
        size.prose += inner.prose;
      } else {
        runText += inner.text;
        runLinked += inner.linked;
      }
    }
    size.text += runText;
    size.linked += runLinked;
    size.prose += proseOf(runText, runLinked);
    sizes.set(element, size);
    return size;
  }

  visit(root, false);
  return (element) => sizes.get(element) ?? NOTHING;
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

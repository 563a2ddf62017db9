import { isParagraph, lengthOf, measure, type Size, type Sizes } from './measure.js';
import type { Survey } from './survey.js';
import { type Element, findAll, isHeading, lineOf, type Node, removeAll, words } from './tree.js';

/** Parts of a structure, and lists, which an author makes on purpose even of nothing but links. */
const NEVER_A_BOX = words('ul ol li dl dt dd tr th tbody thead h1 h2 h3 h4 h5 h6');
const SOLID_PROSE = 1200;

/** Clears the chosen content of what precedes its title, of links to other pages, and of headings over nothing. */
export function tidy(root: Element, { heading, spine }: Survey, teasers: Set<Element>): void {
  const sizes = measure(root);
  if (heading && spine.has(root)) startAt(heading, root, sizes);
  foldCaptions(root);
  if (!isArticle(root, sizes)) return;
  const whole = sizes(root);
  const teased = [...teasers].reduce((sum, teaser) => sum + sizes(teaser).text, 0);
  removeAll(root, (element) => {
    // Cards that make up much of an article are its subject: "The ten best…".
    if (teasers.has(element)) return teased < whole.text * 0.25;
    return sizes(element).prose < whole.prose * 0.2 && isLinkBox(element, sizes(element));
  });
  trimEnd(root, measure(root));
}

/** Links distract from an article. On a listing they are the content, and in documentation part of it. */
function isArticle(root: Element, sizes: Sizes): boolean {
  if (findAll(root, ({ tag }) => tag === 'pre').length > 0) return false;
  const isSolid = (element: Element): boolean => sizes(element).own > SOLID_PROSE;
  const { prose, linked } = sizes(root);
  return prose > linked * (isSolid(root) || findAll(root, isSolid).length > 0 ? 0.7 : 2);
}

/** Drops what stands before the heading, if that is little. */
function startAt(heading: Element, root: Element, sizes: Sizes): void {
  const cuts: [siblings: Node[], count: number][] = [];
  for (let element = heading; element !== root && element.parent; element = element.parent) {
    const siblings = element.parent.children;
    cuts.push([siblings, Math.max(0, siblings.indexOf(element))]);
  }
  const before = cuts.flatMap(([siblings, count]) => siblings.slice(0, count));
  const prose = before.reduce((sum, node) => sum + (typeof node === 'string' ? lengthOf(node) : sizes(node).prose), 0);
  if (prose >= sizes(root).prose * 0.15) return;
  for (const [siblings, count] of cuts) siblings.splice(0, count);
}

/** A caption describes its picture, so it becomes the picture's text instead of interrupting the prose. */
function foldCaptions(root: Element): void {
  for (const figure of findAll(root, ({ tag }) => tag === 'figure')) {
    const [image] = findAll(figure, isImage);
    const [caption] = findAll(figure, ({ tag }) => tag === 'figcaption');
    if (!image || !caption) continue;
    image.attributes.alt = lineOf(caption) || image.attributes.alt;
    caption.children = [];
  }
}

function isImage({ tag }: Element): boolean {
  return tag === 'img';
}

function isAttachment({ attributes }: Element): boolean {
  return /\.(pdf|docx?|xlsx?|pptx?|csv|zip|rar|gz|wps)(\?|$)/i.test(attributes.href ?? '');
}

function isLinkBox(element: Element, { text, linked, links, prose }: Size): boolean {
  const { tag, breaksLine } = element;
  if (!breaksLine || linked <= text * 0.5 || NEVER_A_BOX.has(tag)) return false;
  if (links < 10 && findAll(element, isAttachment).length > 0) return false;
  if (tag === 'td') return links > 5;
  // A paragraph that is one headline promotes another page; one that spells out an address gives it to the reader.
  if (tag === 'p') return linked > text * 0.75 && linked > 25 && !/https?:|www\.|@/.test(lineOf(element));
  return prose < text * 0.3;
}

/** Drops the headings that trail the last content. Tells whether any content is left. */
function trimEnd(element: Element, sizes: Sizes): boolean {
  const last = element.children.findLastIndex((child) => {
    if (typeof child === 'string') return lengthOf(child) > 0;
    if (sizes(child).text === 0) return isImage(child) || findAll(child, isImage).length > 0;
    if (isHeading(child)) return sizes(child).text > 60;
    return !child.breaksLine || isParagraph(child) || child.tag === 'table' || trimEnd(child, sizes);
  });
  element.children.length = last + 1;
  return last >= 0;
}

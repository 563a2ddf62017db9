import { lengthOf } from './measure.js';
import { namesOf } from './roles.js';
import { isDataTable } from './table.js';
import { type Element, findAll, isHeading, lineOf, removeAll, textOf } from './tree.js';

const MAX_LABEL_LENGTH = 80;
const POSTER = /user[-_]?name|author|nickname/i;

/** Removes what a forum repeats: signatures, earlier posts quoted in replies, and the labels round every post. */
export function removeEchoes(page: Element): void {
  const labels = findLabels(page);
  removeAll(page, (element) => {
    const names = namesOf(element);
    if (names.includes('signature')) return findAll(element, ({ tag }) => tag === 'code').length === 0;
    return labels.has(element) || (element.tag === 'blockquote' && names.includes('quote'));
  });
}

/** Short lines that recur with only their numbers changed: "Posts: 12", "Reply · 3 likes". */
function findLabels(page: Element): Set<Element> {
  const isLine = (element: Element): boolean =>
    element.breaksLine && !element.children.some((child) => typeof child !== 'string' && child.breaksLine);
  const alike = new Map<string, Element[]>();
  for (const line of findAll(page, (element) => isLine(element) || isWritten(element))) {
    const length = lengthOf(textOf(line));
    if (isWritten(line) || length === 0 || length > MAX_LABEL_LENGTH || posterIn(line)) continue;
    const key = `${line.tag} ${line.attributes.class} ${lineOf(line).replace(/\d+/g, '0')}`;
    if (alike.get(key)?.push(line) === undefined) alike.set(key, [line]);
  }
  return new Set([...alike.values()].filter((lines) => lines.length >= 3).flat());
}

/** What a poster wrote is never a label, however often it recurs. */
function isWritten(element: Element): boolean {
  const { tag, attributes } = element;
  if (tag === 'table') return isDataTable(element);
  return tag === 'p' || tag === 'pre' || isHeading(element) || (tag === 'li' && !attributes.class);
}

/** The name of a post's author, if the element holds one. */
export function posterIn(box: Element): string | undefined {
  const isName = (element: Element): boolean => !element.breaksLine && POSTER.test(element.attributes.class ?? '');
  return (isName(box) ? [box] : findAll(box, isName)).map(lineOf).find(Boolean);
}

import { measure, type Sizes } from './measure.js';
import { namesOf } from './roles.js';
import type { Survey } from './survey.js';
import { isDataTable } from './table.js';
import { type Element, findAll, isHeading, lineage, lineOf, removeAll, words } from './tree.js';
import { isHidden } from './unseen.js';

/** Tells whether an element holds the content, given the share of the page's prose that would prove it. */
type ContentTest = (element: Element, share: number) => boolean;

const LANDMARKS = words('nav footer aside noscript');
const MAX_DETAIL_PROSE = 200;
/** The least prose of an article, and the most of the frame round it, on a page that hides the article. */
const HIDDEN_ARTICLE = { prose: 1500, frame: 600 };

/**
 * Removes what the markup hides, or names as something other than content. Names mislead (`sidebar-left` may wrap
 * the whole page), so an element that holds most of the prose, or the article itself, is spared.
 */
export function removeClutter(page: Element, survey: Survey): void {
  removeHidden(page, survey);
  if (survey.isDiscussion) removeEchoes(page);
  else removeComments(page, survey);
  removeFurniture(page, survey);
}

/** Some pages hide their whole article until a script has run. Only then is hidden text read. */
function removeHidden(page: Element, { roles, spine }: Survey): void {
  const sizes = measure(page);
  const visible = findAll(page, isHidden).reduce((rest, hidden) => rest - sizes(hidden).prose, sizes(page).prose);
  const isArticle = (element: Element): boolean => {
    const { prose } = sizes(element);
    if (prose <= visible * 2) return false;
    const isAllThereIs = prose > HIDDEN_ARTICLE.prose && visible < HIDDEN_ARTICLE.frame;
    return isAllThereIs || spine.has(element) || roles.get(element) === 'body';
  };
  removeAll(page, (element) => isHidden(element) && !isArticle(element));
}

/** Comments often outweigh their article, so size alone hardly ever spares them. */
function removeComments(page: Element, survey: Survey): void {
  const holdsContent = contentTest(page, measure(page), survey);
  removeAll(page, (element) => survey.roles.get(element) === 'comments' && !holdsContent(element, 0.97));
}

/** What a forum repeats: signatures, and earlier posts quoted in replies. */
function removeEchoes(page: Element): void {
  removeAll(page, (element) => {
    const names = namesOf(element);
    return names.includes('signature') || (element.tag === 'blockquote' && names.includes('quote'));
  });
}

function removeFurniture(page: Element, survey: Survey): void {
  const sizes = measure(page);
  const holdsContent = contentTest(page, sizes, survey);
  const data = namedData(page, sizes, survey);
  removeAll(page, (element) => {
    const role = survey.roles.get(element);
    if (data.has(element)) return false;
    if (role === 'furniture') return !holdsContent(element, LANDMARKS.has(element.tag) ? 0.8 : 0.5);
    if (role !== 'detail' || isHeading(element) || isInSentence(element, sizes)) return false;
    if (sizes(element).prose > MAX_DETAIL_PROSE || holdsContent(element, 0.3)) return false;
    return !survey.spine.has(element) && !(survey.isDiscussion && keepOnlyPoster(element));
  });
}

/** In a table of data, a cell named `date` or `share` is data too. */
function namedData(page: Element, sizes: Sizes, { roles }: Survey): Set<Element> {
  const isData = (element: Element): boolean =>
    element.tag === 'table' && sizes(element).linked < sizes(element).text * 0.8 && isDataTable(element);
  return new Set(findAll(page, isData).flatMap((table) => findAll(table, (element) => roles.has(element))));
}

function contentTest(page: Element, sizes: Sizes, { heading, roles, spine }: Survey): ContentTest {
  const total = sizes(page).prose;
  const isMain = (element: Element): boolean =>
    (roles.get(element) === 'body' || element.tag === 'main') && sizes(element).prose > total * 0.2;
  const mains = findAll(page, isMain).flatMap((outer) => [outer, ...findAll(outer, isMain)]);
  const holders = new Set([heading, ...mains.flatMap((main) => [...lineage(main)])]);
  return (element, share) => holders.has(element) || sizes(element).prose > total * (spine.has(element) ? 0.15 : share);
}

/** A date or a name in the middle of a sentence is part of it, and a button may be all of an accordion's heading. */
function isInSentence(element: Element, sizes: Sizes): boolean {
  const { parent, breaksLine, tag } = element;
  if (breaksLine || !parent) return false;
  if (isHeading(parent) && sizes(element).text === sizes(parent).text) return true;
  return tag !== 'button' && sizes(parent).bare > (isHeading(parent) ? 40 : 3);
}

/** Cuts the box about a post's author down to the name. Tells whether it has one. */
function keepOnlyPoster(box: Element): boolean {
  const isName = (element: Element): boolean =>
    !element.breaksLine && /user[-_]?name|author|nickname/i.test(element.attributes.class ?? '');
  const name = (isName(box) ? [box] : findAll(box, isName)).map(lineOf).find(Boolean);
  if (name) box.children = [name];
  return name !== undefined;
}

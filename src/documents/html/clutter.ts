import { posterIn, removeEchoes } from './discussion.js';
import { measure, type Sizes } from './measure.js';
import type { Survey } from './survey.js';
import { isDataTable } from './table.js';
import { type Element, findAll, isHeading, lineage, removeAll, words } from './tree.js';
import { isHidden } from './unseen.js';

/** Tells whether an element holds the content, given the share of the page's prose that would prove it. */
type ContentTest = (element: Element, share: number) => boolean;

const LANDMARKS = words('nav footer aside');
const LEAST_POST_PROSE = 100;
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
  const comments = survey.isDiscussion ? new Set<Element>() : findComments(page, survey);
  removeFurniture(page, measure(page, comments), survey);
  if (comments.size === 0) return;
  // Comments on next to nothing are a discussion, whatever the page calls itself.
  const post = measure(page, comments)(page);
  if (post.prose < LEAST_POST_PROSE && measure(page)(page).text > post.text + LEAST_POST_PROSE)
    survey.isDiscussion = true;
  else removeAll(page, (element) => comments.has(element));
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

/** Comments often outweigh their article, so size alone does not spare them. */
function findComments(page: Element, survey: Survey): Set<Element> {
  const holdsContent = contentTest(page, measure(page), survey);
  return new Set(findAll(page, (element) => survey.roles.get(element) === 'comments' && !holdsContent(element, 1)));
}

function removeFurniture(page: Element, sizes: Sizes, survey: Survey): void {
  const holdsContent = contentTest(page, sizes, survey);
  const data = new Set([...namedData(page, sizes, survey), ...misnamedItems(page, sizes, survey)]);
  removeAll(page, (element) => {
    const role = survey.roles.get(element);
    if (!role || data.has(element)) return false;
    // Beside the same content in the page proper, a fallback would double it.
    if (element.tag === 'noscript') return sizes(element).prose <= sizes(page).prose * 0.8;
    if (isInSentence(element, sizes)) return false;
    if (role === 'furniture') return !holdsContent(element, LANDMARKS.has(element.tag) ? 0.8 : 0.5);
    if (role !== 'detail' || isHeading(element)) return false;
    if (sizes(element).prose > MAX_DETAIL_PROSE || holdsContent(element, 0.3)) return false;
    return !survey.spine.has(element) && !(survey.isDiscussion && keepOnlyPoster(element));
  });
}

/** In a table of data, a cell named `date` or `share` is data too. */
function namedData(page: Element, sizes: Sizes, { roles }: Survey): Element[] {
  const isData = (element: Element): boolean =>
    element.tag === 'table' && sizes(element).linked < sizes(element).text * 0.8 && isDataTable(element);
  return findAll(page, isData).flatMap((table) => findAll(table, (element) => roles.has(element)));
}

/** Details of one class that together hold much of the page are its items: posts, offers, people. */
function misnamedItems(page: Element, sizes: Sizes, { roles }: Survey): Element[] {
  const details = [...roles.keys()].filter((element) => roles.get(element) === 'detail' && element.attributes.class);
  const prose = new Map<string | undefined, number>();
  for (const detail of details) {
    prose.set(detail.attributes.class, (prose.get(detail.attributes.class) ?? 0) + sizes(detail).prose);
  }
  return details.filter(({ attributes }) => (prose.get(attributes.class) ?? 0) > sizes(page).prose * 0.3);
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
  if (isHeading(parent) && sizes(element).text > sizes(parent).text / 2) return true;
  return tag !== 'button' && sizes(parent).bare > (isHeading(parent) ? 40 : 3);
}

/** Cuts the box about a post's author down to the name. Tells whether it has one. */
function keepOnlyPoster(box: Element): boolean {
  const name = posterIn(box);
  if (name) box.children = [name];
  return name !== undefined;
}

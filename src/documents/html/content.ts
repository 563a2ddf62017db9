import { removeClutter } from './clutter.js';
import { isParagraph, measure, type Sizes } from './measure.js';
import type { Survey } from './survey.js';
import { isDataTable } from './table.js';
import { findTeasers } from './teasers.js';
import { tidy } from './tidy.js';
import { closest, type Element, elementsOf, findAll, lineage } from './tree.js';

/** With this much prose outside its teasers, a page is an article rather than a listing. */
const ARTICLE_PROSE = 600;
/** With less prose than this, where the prose lies says nothing of where the content is. */
const TELLING_PROSE = 200;
const SHORT_PROSE = 1000;
const SUMMARY = { leastProse: 80, mostText: 600 };
const GRID_CLASS = /container|row|col|wrap/;

/** Finds the main content of a page and clears it of everything else. The tree is changed. */
export function mainContent(page: Element, survey: Survey): Element {
  removeClutter(page, survey);
  const sizes = measure(page);
  const teasers = new Set(survey.isDiscussion ? [] : findTeasers(page, sizes, survey.spine));
  const withoutTeasers = teasers.size > 0 ? measure(page, teasers) : sizes;
  const hasArticle = withoutTeasers(page).prose > Math.max(ARTICLE_PROSE, sizes(page).prose * 0.25);
  const weights = hasArticle ? withoutTeasers : sizes;
  const core = withItsLike(densest(page, weights, survey), page, weights);
  const root = withOpening(core, sizes, survey);
  tidy(root, survey, teasers);
  return root;
}

/** Follows the prose down the tree, to the deepest element that still holds enough of it. */
function densest(page: Element, sizes: Sizes, survey: Survey): Element {
  const total = sizes(page).prose;
  const isFrame = ({ tag }: Element): boolean => tag === 'main' || tag === 'article';
  let best = page;
  for (let element = heir(page, sizes); element; element = heir(element, sizes)) {
    const isTelling = total > TELLING_PROSE || isFrame(element);
    if (!isTelling || sizes(element).prose <= total * shareNeeded(element, sizes, survey)) continue;
    if ((isFrame(best) || survey.roles.get(best) === 'body') && leavesOutExhibit(best, element)) break;
    best = element;
  }
  return best;
}

/** Code and tables of data hold little prose, but one that stands in the article is content. */
function leavesOutExhibit(outer: Element, inner: Element): boolean {
  const isExhibit = (element: Element): boolean =>
    element.tag === 'pre' || (element.tag === 'table' && findAll(element, ({ tag }) => tag === 'th').length > 1);
  return findAll(outer, (element) => element === inner || isExhibit(element)).length > 1;
}

/** The child with the most prose, unless the content is spread over it and its like, or the parent's own paragraphs. */
function heir(parent: Element, sizes: Sizes): Element | undefined {
  const blocks = elementsOf(parent).filter((child) => child.breaksLine);
  const [first, ...others] = blocks.sort((a, b) => sizes(b).prose - sizes(a).prose);
  if (!first || isParagraph(first) || (first.tag === 'table' && isDataTable(first))) return undefined;
  const kind = kindOf(first);
  const alike = others.reduce((prose, other) => prose + (kind && kindOf(other) === kind ? sizes(other).prose : 0), 0);
  const { prose } = sizes(first);
  return alike > prose * 0.25 || sizes(parent).own > prose * 0.15 ? undefined : first;
}

/** A post is one of several if others of its class stand elsewhere, as on a forum or the front page of a blog. */
function withItsLike(core: Element, page: Element, sizes: Sizes): Element {
  const { tag, attributes } = core;
  const isAlike = (other: Element): boolean => other.tag === tag && other.attributes.class === attributes.class;
  const posts = attributes.class && !GRID_CLASS.test(attributes.class) ? findAll(page, isAlike) : [];
  const prose = posts.reduce((sum, post) => sum + sizes(post).prose, 0);
  if (!posts.includes(core) || prose < sizes(core).prose * 1.1) return core;
  const first = lineage(posts[0]);
  return closest(posts.at(-1), (element) => first.has(element)) ?? core;
}

function kindOf({ tag, attributes }: Element): string | undefined {
  const name = attributes.class?.trim().split(/\s/, 1)[0]?.replace(/\d+/g, '');
  return name || tag === 'section' || tag === 'article' ? `${tag}.${name}` : undefined;
}

/** The more an element looks like an article, the less of the page's prose it needs to be taken for it. */
function shareNeeded(element: Element, sizes: Sizes, { roles, spine, isDiscussion }: Survey): number {
  if (element.tag === 'main') return 0.4;
  if (isDiscussion) return 0.85;
  if (element.tag === 'article' || roles.get(element) === 'body') return 0.5;
  const { own, prose } = sizes(element);
  if (own > 800 && own > prose * 0.7) return 0.6;
  return spine.has(element) ? 0.65 : 0.85;
}

/**
 * Content starts at its title. If much stands between the two, such as a question before its answers or the goods
 * before a shop's blurb, the content is all of that; if little, only a summary is taken from it.
 */
function withOpening(core: Element, sizes: Sizes, { heading, spine, roles, isDiscussion }: Survey): Element {
  const top = closest(core, (element) => spine.has(element));
  if (!heading || !top || top === core) return core;
  // Round a short text, as of a product, the price and the particulars matter as much as the prose.
  const isShort = sizes(core).prose < SHORT_PROSE && roles.get(core) !== 'body';
  if (isShort && sizes(top).text < sizes(core).text * 2) return top;
  const holders = lineage(core);
  const isOffPath = (element: Element): boolean => !spine.has(element) && !holders.has(element);
  const parts = findAll(top, (element) => element === heading || element === core || isOffPath(element));
  const between = parts.slice(parts.indexOf(heading) + 1, Math.max(0, parts.indexOf(core)));
  const text = between.reduce((sum, element) => sum + sizes(element).text, 0);
  if (text > (isDiscussion ? 0 : sizes(core).text * 0.6)) return top;
  const isSummary = (element: Element): boolean => {
    const { own, prose, text } = sizes(element);
    return element.breaksLine && own > SUMMARY.leastProse && own === prose && text < SUMMARY.mostText;
  };
  const [summary] = between.flatMap((element) => (isSummary(element) ? element : findAll(element, isSummary)));
  if (summary) core.children.unshift(summary);
  return core;
}

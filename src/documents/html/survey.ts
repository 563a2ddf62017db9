import { type Role, roleOf } from './roles.js';
import { type Element, findAll, isHeading, lineage, lineOf, textOf, words } from './tree.js';

/** What is known of a page before anything is taken out of it. */
export interface Survey {
  /** The element that shows the page's title. */
  heading: Element | undefined;
  /** That element and its ancestors. */
  spine: Set<Element>;
  roles: Map<Element, Role>;
  /** On a forum the replies are content; under an article they are not. */
  isDiscussion: boolean;
}

const DISCUSSION_TYPE = /DiscussionForumPosting|QAPage/;
const DISCUSSION_URL =
  /[/.](forums?|bbs|threads?|topic|viewtopic|showthread|discussions?|discuss|questions?|issues|pull|comments)([/.?]|-\d)/;
const DISCUSSION_TITLE = /(topic|thread|question|discussion)[-_]title/i;
/** Where a title is repeated other than at the head of the content: breadcrumbs, lists of pages. */
const ECHOES_TITLE = words('title a li option');

/** Surveys a page whose title is known. */
export function survey(page: Element, title: string, url: string | undefined): Survey {
  const heading = titleHeading(page, title);
  const roles = new Map<Element, Role>();
  let isDiscussion = DISCUSSION_URL.test(url ?? '') || DISCUSSION_TITLE.test(heading?.attributes.class ?? '');

  function visit(element: Element): void {
    isDiscussion ||= declaresDiscussion(element);
    // Highlighters name the parts of code `comment`, `meta` and the like.
    if (element.tag === 'pre' || element.tag === 'code') return;
    const role = roleOf(element);
    if (role) roles.set(element, role);
    for (const child of element.children) if (typeof child !== 'string') visit(child);
  }

  visit(page);
  return { heading, spine: lineage(heading), roles, isDiscussion };
}

function declaresDiscussion(element: Element): boolean {
  const { type, itemtype, rel, property, href, content } = element.attributes;
  if (type === 'application/ld+json') return DISCUSSION_TYPE.test(textOf(element));
  if (itemtype) return DISCUSSION_TYPE.test(itemtype);
  const isOwnUrl = element.tag === 'base' || rel === 'canonical' || property === 'og:url';
  return isOwnUrl && DISCUSSION_URL.test(href ?? content ?? '');
}

function titleHeading(page: Element, title: string): Element | undefined {
  const headings = findAll(page, isHeading);
  const firstRank = headings.filter(({ tag }) => tag === 'h1');
  const isTitle = (heading: Element): boolean => {
    const line = lineOf(heading);
    return line.length * 3 > title.length && title.includes(line);
  };
  // Old pages set their title in a bold cell rather than a heading.
  const isTitleLine = ({ tag, children: [text, more] }: Element): boolean => {
    const line = typeof text === 'string' && !more && !ECHOES_TITLE.has(tag) ? text.trim() : '';
    return line.length * 2 > title.length && title.startsWith(line);
  };
  const only = firstRank.length === 1 ? firstRank[0] : undefined;
  return firstRank.findLast(isTitle) ?? headings.find(isTitle) ?? only ?? findAll(page, isTitleLine)[0];
}

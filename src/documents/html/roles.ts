import { type Element, words } from './tree.js';

/**
 * What the markup says that an element is. `furniture` belongs to the site rather than to this page. `detail` is
 * something small beside the content, such as a byline; its names are ambiguous, so only a short one is believed.
 */
export type Role = 'furniture' | 'detail' | 'comments' | 'body' | undefined;

const FURNITURE_TAGS = words('nav aside footer dialog menu noscript');
const FURNITURE_ROLES = words(`navigation banner contentinfo complementary dialog alertdialog menu menubar search
  toolbar tooltip`);
const FURNITURE = words(`nav navbar navigation breadcrumb breadcrumbs crumb crumbs sidebar footer masthead toolbar
  pagination pager toc ad ads advert advertisement advertising sponsored share sharing newsletter subscribe
  related recommended recommendations popular trending cookie cookies consent gdpr modal popup`);
const DETAIL_TAGS = words('button form label');
const DETAILS = words(`menu foot skip sponsor promo banner social subscription signup cta overlay tooltip login search
  print byline author bio meta metadata tags date timestamp dateline caption credit copyright disclaimer rating stats
  actions controls tools form filters feedback profile postprofile avatar user userinfo reactions votes vote editsection`);
/** Content whose name has one of those words in it. */
const LOOKALIKE = /user content|search (results?|grid|list)/;
const COMMENTS = words('comment comments commentlist disqus respond replies');
const NOTES = words('note notes footnote footnotes sidenote admonition tip warning caution danger');
const COPYRIGHT = /^\s*(©|copyright\s*(©|\(c\)|\d{4})|版权所有)/i;
const BODY = /(?:article|entry|post|story|blog|news)[-_]*(?:body|content|text)(?:\s|$)/i;

/** Classes that tell a state, a topic or a style, not what the element is: `has-sidebar`, `tag-social`, `print:flex`. */
const MODIFIER = /^(?:tag|category)-|\b(?:has|no|with|without)-|-id-\d|[:[]/;
/** The id of one of these is a link target, made from words that may be about anything. */
const ANCHORED = words('section h1 h2 h3 h4 h5 h6 dl dt');

/** The role of an element, by its tag, ARIA role, class and id. */
export function roleOf(element: Element): Role {
  const { tag, attributes, children } = element;
  if (attributes.itemprop === 'articleBody') return 'body';
  const names = namesOf(element);
  const isNamed = (vocabulary: Set<string>): boolean => names.some((name) => vocabulary.has(name));
  if (tag === 'aside' && isNamed(NOTES)) return undefined;
  if (FURNITURE_TAGS.has(tag) || FURNITURE_ROLES.has(attributes.role ?? '')) return 'furniture';
  if (isNamed(COMMENTS)) return 'comments';
  if (isNamed(FURNITURE)) return 'furniture';
  if (typeof children[0] === 'string' && COPYRIGHT.test(children[0])) return 'detail';
  if (DETAIL_TAGS.has(tag) || (isNamed(DETAILS) && !LOOKALIKE.test(names.join(' ')))) return 'detail';

  return BODY.test(attributes.class ?? '') || BODY.test(attributes.id ?? '') ? 'body' : undefined;
}

/** The words of an element's class and id: `postMeta-top` gives post, meta and top. */
export function namesOf({ tag, attributes }: Element): string[] {
  const id = ANCHORED.has(tag) || attributes.class === 'section' ? undefined : attributes.id;
  if (!attributes.class && !id) return [];
  const names = `${attributes.class ?? ''} ${id ?? ''}`.split(/\s+/).filter((name) => !MODIFIER.test(name));
  const parts = names.join(' ').match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  return parts.map((part) => part.toLowerCase());
}

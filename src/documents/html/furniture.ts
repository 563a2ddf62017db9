import { type Element, words } from './tree.js';

const TAGS = words('nav aside footer dialog button menu noscript figcaption');
const ROLES = words(
  'navigation banner contentinfo complementary dialog alertdialog menu menubar search toolbar tooltip',
);

const NAMES = words(`nav navbar navigation menu breadcrumb breadcrumbs crumb crumbs sidebar footer foot masthead toolbar
  pagination pager toc skip
  ad ads advert advertisement advertising sponsor sponsored promo banner
  share sharing sharedaddy social newsletter subscribe subscription signup cta
  related recommended recommendations popular trending
  cookie cookies consent gdpr modal popup overlay tooltip
  byline author bio meta metadata tags date timestamp dateline caption credit copyright disclaimer
  login search print signature`);
const COMMENTS = words('comment comments commentlist disqus respond replies');

/** The words of an element's class and id: `postMeta-top` gives post, meta and top. */
export function namesOf({ attributes }: Element): string[] {
  if (!attributes.class && !attributes.id) return [];
  const names = `${attributes.class ?? ''} ${attributes.id ?? ''}`;
  return (
    names
      .replace(/(?:^|\s)(?:tag|category|has|no|with)-\S*/g, '')
      .replace(/([a-z])(?=[A-Z])/g, '$1 ')
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  );
}

/** Whether the markup calls an element part of the site rather than of this page. */
export function isFurniture(element: Element): boolean {
  if (TAGS.has(element.tag) || ROLES.has(element.attributes.role ?? '')) return true;
  return namesOf(element).some((name) => NAMES.has(name) || COMMENTS.has(name));
}

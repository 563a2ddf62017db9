import { isJsonObject, type Json, type JsonObject, parseJson } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import { type Element, findAll, lineOf, textOf } from './tree.js';

/** What a document says about itself. */
export interface Metadata {
  /** Empty if it has none. */
  title: string;
  author?: string;
  /** The day of publication, as YYYY-MM-DD. */
  date?: string;
}

const MAX_LENGTH = 300;
const AUTHOR_NAMES = ['author', 'article:author', 'dc.creator', 'citation_author', 'byl'];
const DATE_NAMES = [
  'article:published_time',
  'datepublished',
  'pubdate',
  'publishdate',
  'date',
  'dc.date',
  'citation_date',
];
const BYLINE = /^(by |作者[:：]\s*)/i;
const DAY = /((?:19|20)\d\d)\s?[-/.年]\s?(1[0-2]|0?[1-9])\s?[-/.月]\s?(3[01]|[12]\d|0?[1-9])/;

/** Reads title, author and date from structured data, `<meta>` tags and then the markup. */
export function readMetadata(root: Element): Metadata {
  const tags = metaTags(root);
  const article = structuredData(root).find((item) => item.datePublished || item.headline) ?? {};
  const authors = [namesIn(article.author), ...AUTHOR_NAMES.map((name) => tags.get(name))];
  const author = authors.find((name) => name && !name.startsWith('http')) ?? markedAuthor(root);
  const dates = [article.datePublished, ...DATE_NAMES.map((name) => tags.get(name))];
  const date = dates.map(dayOf).find(Boolean) ?? markedDate(root);
  const title = excerpt(titleOf(root, tags.get('og:title')), MAX_LENGTH);
  return { title, ...(author && { author: excerpt(author.replace(BYLINE, ''), MAX_LENGTH) }), ...(date && { date }) };
}

function metaTags(root: Element): Map<string, string> {
  const tags = new Map<string, string>();
  for (const { attributes } of findAll(root, ({ tag }) => tag === 'meta').reverse()) {
    const name = attributes.property ?? attributes.name ?? attributes.itemprop;
    if (name && attributes.content) tags.set(name.toLowerCase(), attributes.content.trim());
  }
  return tags;
}

function structuredData(root: Element): JsonObject[] {
  return findAll(root, ({ tag, attributes }) => tag === 'script' && attributes.type === 'application/ld+json')
    .flatMap((script) => parseJson(textOf(script)) ?? [])
    .flatMap((item) => (isJsonObject(item) && item['@graph']) || item)
    .filter(isJsonObject);
}

function namesIn(people: Json | undefined): string {
  const names = [people].flat().map((person) => (isJsonObject(person) ? person.name : person));
  return names.filter((name) => typeof name === 'string').join(', ');
}

/** The heading that the page's title repeats is that title without the name of the site. */
function titleOf(root: Element, shared: string | undefined): string {
  const [element] = findAll(root, ({ tag }) => tag === 'title' || tag === 'svg').filter(({ tag }) => tag === 'title');
  const stated = element ? lineOf(element) : '';
  const headings = findAll(root, ({ tag }) => tag === 'h1' || tag === 'h2').map(lineOf);
  const titles = [shared ?? '', stated].map((title) => excerpt(title, MAX_LENGTH));
  const repeated = headings.find((heading) => heading && titles.some((title) => isMainPart(heading, title)));
  return repeated || shared || stated || headings[0] || '';
}

function isMainPart(heading: string, title: string): boolean {
  if (!title.startsWith(heading)) return false;
  const [rest, ...others] = title.slice(heading.length).split(/[-–—|_·»]/);
  return !rest?.trim() && others.every((part) => part.trim().length <= heading.length);
}

function markedAuthor(root: Element): string | undefined {
  const isAuthor = ({ attributes }: Element): boolean =>
    attributes.rel === 'author' ||
    attributes.itemprop === 'author' ||
    /(^|\s)(author|author[-_]name|byline)(\s|$)/.test(attributes.class ?? '');
  const names = findAll(root, isAuthor).map(lineOf);
  return names.find((name) => name && name.length < 60);
}

function markedDate(root: Element): string | undefined {
  const isDate = ({ tag, attributes }: Element): boolean =>
    tag === 'time' || /(^|[\s_-]|pub|post)(date|time)(\s|$)/i.test(attributes.class ?? attributes.id ?? '');
  const [first] = findAll(root, isDate);
  const stamped = first && dayOf(first.attributes.datetime ?? lineOf(first));
  return stamped ?? dayOf(findAll(root, isDateline)[0]?.children.find((child) => typeof child === 'string'));
}

/** Chinese news pages mark nothing, but give the day and the minute in a short line of their own. */
function isDateline({ tag, children }: Element): boolean {
  const text = children.find((child) => typeof child === 'string');
  return (
    tag !== 'script' && text !== undefined && text.length < 100 && /\d{4}[-年]\d\d?[-月]\d\d?日?\s*\d\d:\d\d/.test(text)
  );
}

function dayOf(text: Json | undefined): string | undefined {
  if (typeof text !== 'string') return undefined;
  const numbers = DAY.exec(text)?.slice(1);
  if (numbers) return numbers.map((part) => part.padStart(2, '0')).join('-');
  const spelled = /[a-z]{3,9}\.? \d\d?, \d{4}|\d\d? [a-z]{3,9} \d{4}/i.exec(text);
  return (spelled && new Date(`${spelled[0]} UTC`).toJSON()?.slice(0, 10)) ?? undefined;
}

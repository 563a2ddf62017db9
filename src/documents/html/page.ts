import { mainContent } from './content.js';
import { toMarkdown } from './markdown.js';
import { simplifyMaths } from './maths.js';
import { type Metadata, readMetadata } from './metadata.js';
import { type Obstacle, watchForObstacle } from './obstacle.js';
import { survey } from './survey.js';
import { findAll, lineOf, parseHtml, removeAll } from './tree.js';
import { isNotText, isPermalink } from './unseen.js';

/** The main content of a web page as Markdown, and what the page says about itself. The title is not repeated in it. */
export function pageToMarkdown(html: string, url?: string): Metadata & Obstacle & { text: string } {
  const page = parseHtml(html);
  removeAll(page, isPermalink);
  const [baseTag] = findAll(page, ({ tag, attributes }) => tag === 'base' && !!attributes.href);
  const base = URL.parse(baseTag?.attributes.href ?? '', url)?.href ?? url;
  const metadata = readMetadata(page);
  const obstacleOf = watchForObstacle(page, base);
  const known = survey(page, metadata.title, url);

  simplifyMaths(page);
  removeAll(page, isNotText);
  const content = mainContent(page, known);
  removeAll(content, (element) => element === known.heading && metadata.title.includes(lineOf(element)));
  const text = toMarkdown(content, base);
  return { ...metadata, ...obstacleOf(metadata.title, text), text };
}

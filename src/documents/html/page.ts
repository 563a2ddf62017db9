import { mainContent } from './content.js';
import { toMarkdown } from './markdown.js';
import { simplifyMaths } from './maths.js';
import { type Metadata, readMetadata } from './metadata.js';
import { type Obstacle, watchForObstacle } from './obstacle.js';
import { findAll, parseHtml, removeAll } from './tree.js';
import { isNotText } from './unseen.js';

/** The main content of a web page as Markdown, and what the page says about itself. */
export function pageToMarkdown(html: string, url?: string): Metadata & Obstacle & { text: string } {
  const page = parseHtml(html);
  const metadata = readMetadata(page);
  const [base] = findAll(page, ({ tag, attributes }) => tag === 'base' && !!attributes.href);
  const baseUrl = URL.parse(base?.attributes.href ?? '', url)?.href ?? url;
  const obstacleOf = watchForObstacle(page, baseUrl);
  simplifyMaths(page);
  removeAll(page, isNotText);
  const text = toMarkdown(mainContent(page), baseUrl);
  return { ...metadata, ...obstacleOf(metadata.title, text), text };
}

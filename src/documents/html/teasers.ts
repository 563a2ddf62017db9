import type { Sizes } from './measure.js';
import { type Element, elementsOf } from './tree.js';

const MAX_CARD_TEXT = 600;
const NOT_A_CARD = /^(p|h\d|tr|td|dt|dd)$/;

/** Finds the runs of short cards that each lead to another page. */
export function findTeasers(parent: Element, sizes: Sizes, spine: Set<Element>, found: Element[] = []): Element[] {
  const blocks = elementsOf(parent).filter((child) => child.breaksLine && sizes(child).text > 0);
  const isCard = (block: Element): boolean =>
    sizes(block).headlines > 0 && sizes(block).text < MAX_CARD_TEXT && !NOT_A_CARD.test(block.tag) && !spine.has(block);
  const cards = blocks.filter(isCard).length;
  const isRun = cards >= 3 && cards >= blocks.length * 0.6;
  for (const block of blocks) {
    if (isRun && isCard(block)) found.push(block);
    else findTeasers(block, sizes, spine, found);
  }
  return found;
}

import { isFurniture } from './furniture.js';
import { measure } from './measure.js';
import { type Element, elementsOf, removeAll } from './tree.js';
import { isHidden } from './unseen.js';

/** Finds the main content of a page and clears it of everything else. The tree is changed. */
export function mainContent(page: Element): Element {
  const before = measure(page);
  const total = before(page).prose;
  removeAll(page, (element) => (isHidden(element) || isFurniture(element)) && before(element).prose <= total * 0.5);
  const sizes = measure(page);
  let root = page;
  for (;;) {
    const next = elementsOf(root).find((child) => sizes(child).prose > sizes(page).prose * 0.8 && child.tag !== 'p');
    if (!next) return root;
    root = next;
  }
}

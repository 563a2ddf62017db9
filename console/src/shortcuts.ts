import { go, href } from './location.js';
import { pages } from './pages.js';

/** Listens for `g` and a page's letter, and for `/`, until the function that it gives is called. */
export function listenForShortcuts(): () => void {
  let previous = '';

  function pressed(event: KeyboardEvent): void {
    const typing = (event.target as Element).closest('input, textarea, select, dialog');
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const page = previous === 'g' && pages().find(({ shortcut }) => shortcut === event.key);
    previous = event.key;
    if (page) go(href(page.path));
    else if (event.key === '/') document.querySelector<HTMLElement>('main :is([type=search], textarea)')?.focus();
    else return;
    event.preventDefault();
  }

  addEventListener('keydown', pressed);
  return () => removeEventListener('keydown', pressed);
}

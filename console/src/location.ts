import { computed, signal } from '@preact/signals';

type Query = Record<string, string | undefined>;

const hash = signal(location.hash);

addEventListener('hashchange', () => {
  hash.value = location.hash;
});

/** Where the reader is: `#/page/id?query`. Whatever is worth sharing of a view is in it. */
export const place = computed(() => {
  const [, path = '', search] = /^#\/([^?]*)\??(.*)/.exec(hash.value) ?? [];
  const [page = '', id] = path.split('/');
  return { page, id: decoded(id), query: Object.fromEntries(new URLSearchParams(search)) as Query };
});

/** The link to a page, or to one thing on it. Empty values are left out. */
export function href(page: string, id?: string, query: Query = {}): string {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value) as [string, string][]);
  return `#/${page}${id ? `/${encodeURIComponent(id)}` : ''}${search.size > 0 ? `?${search}` : ''}`;
}

/** Follows a link. */
export function go(link: string): void {
  location.hash = link;
  hash.value = location.hash;
}

/** Goes to a link in place of this one, which the back button then skips. */
export function replace(link: string): void {
  history.replaceState(null, '', link);
  hash.value = location.hash;
}

/** Changes part of the query. */
export function setQuery(change: Query): void {
  const { page, id, query } = place.value;
  replace(href(page, id, { ...query, ...change }));
}

function decoded(part: string | undefined): string | undefined {
  try {
    return part && decodeURIComponent(part);
  } catch {
    // A link that was cut short in the middle of an escape.
    return part;
  }
}

import { createHash } from 'node:crypto';

/** The scope that holds a user's memories. */
export function userScope(user: string): string {
  return `u:${user}`;
}

/** The scope that holds a collection's passages. No user's name can give it. */
export function collectionScope(collection: string): string {
  return `c:${collection}`;
}

/** An id made from what a memory is, so that storing the same thing twice keeps one. */
export function memoryId(...parts: (string | number | undefined)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 20);
}

/** A text without the differences that do not make it another statement: case, width, spacing and a closing mark. */
export function essence(text: string): string {
  const words = text.normalize('NFKC').toLowerCase().split(/\s+/);
  return words
    .join(' ')
    .trim()
    .replace(/[.!。]$/, '');
}

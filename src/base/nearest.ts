import { closest } from 'fastest-levenshtein';

/** A sentence that offers the known name nearest to a wrong one. */
export function didYouMean(wrong: string, known: readonly string[]): string {
  return known.length === 0 ? 'There are none.' : `Did you mean "${closest(wrong.slice(0, 100), known)}"?`;
}

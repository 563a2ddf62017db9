import { closest, distance } from 'fastest-levenshtein';

const MOST_LISTED = 12;
const LONGEST_NAME = 100;

/** A sentence that offers the known name nearest to a wrong one or, if none is near, a short list of them. */
export function didYouMean(wrong: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.';
  const given = wrong.slice(0, LONGEST_NAME).toLowerCase();
  const near = known.filter((name) => isNear(given, name.toLowerCase()));
  if (near.length > 0) return `Did you mean "${closest(given, near)}"?`;
  return known.length <= MOST_LISTED ? `The choices are: ${known.join(', ')}.` : 'None is spelt like it.';
}

/** Half of it is right, or one is a part of the other, as a tool's name is without its server's. */
function isNear(given: string, name: string): boolean {
  const [shorter, longer] = given.length < name.length ? [given, name] : [name, given];
  return distance(given, name) <= Math.ceil(longer.length / 2) || (shorter.length > 2 && longer.includes(shorter));
}

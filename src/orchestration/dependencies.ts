/** Work that waits for other work, by id. */
export interface Dependent {
  id: string;
  after: string[];
}

/**
 * Puts each piece after those that it waits for. What waits for itself, or for something that does, is `stuck`.
 * An id that is not among them holds nothing up.
 */
export function inOrder<T extends Dependent>(pieces: readonly T[]): { ordered: T[]; stuck: T[] } {
  const ordered: T[] = [];
  let stuck = [...pieces];
  for (;;) {
    const waiting = new Set(stuck.map(({ id }) => id));
    const isFree = ({ after }: T): boolean => !after.some((id) => waiting.has(id));
    if (!stuck.some(isFree)) return { ordered, stuck };
    ordered.push(...stuck.filter(isFree));
    stuck = stuck.filter((piece) => !isFree(piece));
  }
}

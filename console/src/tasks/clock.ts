import type { StoredEvent } from 'agent-reach';

/**
 * Gives how far into a task a moment is, leaving out the time when the whole task waited for a person.
 * An hour's wait for an approval would otherwise squeeze every step of a waterfall into a sliver.
 */
export function clockOf(events: StoredEvent[]): (at: number) => number {
  const turns = events.filter(({ type }) => type.startsWith('task.'));
  const start = turns[0]?.at ?? 0;
  const pauses = turns.flatMap(({ type, at }, index) =>
    type === 'task.waiting' ? { from: at, to: turns[index + 1]?.at ?? Number.POSITIVE_INFINITY } : [],
  );
  return (at) => pauses.reduce((ms, { from, to }) => ms - Math.max(0, Math.min(at, to) - from), at - start);
}

import type { StoredEvent } from '../journal/events.js';
import { unanswered } from '../journal/folds.js';
import type { LiveJournal } from './live-journal.js';

/** What a new journal starts with. */
export interface Seed {
  events: readonly StoredEvent[];
  /** By id. */
  artifacts: Readonly<Record<string, string>>;
}

/** Puts another task's finished steps into a journal, so that running it is a resume from where they end. */
export function copyInto(journal: LiveJournal, { events, artifacts }: Seed): void {
  for (const content of Object.values(artifacts)) journal.keep(content);

  const finished = new Set(events.filter(({ type }) => type === 'tool.finished').map(({ path }) => path));
  const open = new Set(unanswered(events).map(({ id }) => id));
  for (const event of events) {
    const isOpen = event.type.startsWith('tool.') ? !finished.has(event.path) : 'id' in event && open.has(event.id);
    if (isOpen || event.type.startsWith('task.') || event.type === 'undo.saved') continue;
    const { type, seq, at, path, ...payload } = costless(event);
    journal.append(path, type, { ...payload, copied: true } as never);
  }
}

/** The copy changed nothing and spent nothing, so it must be neither rolled back nor billed. */
function costless(event: StoredEvent): StoredEvent {
  if (event.type === 'tool.started') return { ...event, effect: 'read' };
  if (event.type !== 'model.finished') return event;
  return { ...event, reply: { ...event.reply, usage: { inputTokens: 0, outputTokens: 0, cost: 0 } } };
}

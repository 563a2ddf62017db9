import type { StoredEvent, TaskEvent } from 'agent-reach';
import { useEffect, useState } from 'preact/hooks';
import { pulse } from './live.js';
import { api, isRefused } from './session.js';

/** A task's events so far, and the replies that are still arriving, by path. */
export interface Journal {
  events: StoredEvent[];
  drafts: Map<string, string>;
}

/** Follows a task to its end, through waits and lost connections. It renders at most once a frame. */
export function useJournal(id: string): Journal | undefined {
  const [journal, setJournal] = useState<Journal>();
  useEffect(() => {
    const leaving = new AbortController();
    let frame = 0;
    follow(id, leaving.signal, (latest) => {
      if (frame) return;
      frame = requestAnimationFrame(() => {
        frame = 0;
        // Copies, because a view whose props are the same objects is not rendered again.
        setJournal({ events: [...latest.events], drafts: new Map(latest.drafts) });
      });
    });
    return () => leaving.abort();
  }, [id]);
  return journal;
}

async function follow(id: string, signal: AbortSignal, show: (journal: Journal) => void): Promise<void> {
  const journal: Journal = { events: [], drafts: new Map() };
  while (!signal.aborted) {
    const seen = pulse.peek();
    try {
      if (journal.events.length === 0) {
        journal.events = (await api().get('/v1/tasks/{id}/journal', { params: { id }, signal })).items;
        show(journal);
      }
      if (hasEnded(journal)) return;
      journal.drafts.clear();
      for await (const event of api().events(id, { after: journal.events.at(-1)?.seq, signal })) {
        add(journal, event);
        show(journal);
      }
      if (hasEnded(journal)) return;
    } catch (error) {
      if (isRefused(error)) return;
    }
    await pulseAfter(seen);
  }
}

function hasEnded({ events }: Journal): boolean {
  return events.at(-1)?.type === 'task.finished';
}

function add({ events, drafts }: Journal, event: TaskEvent): void {
  if (event.type === 'text.delta') drafts.set(event.path, (drafts.get(event.path) ?? '') + event.text);
  else drafts.delete(event.path);
  if ('seq' in event) events.push(event);
}

function pulseAfter(seen: number): Promise<void> {
  return new Promise((resolve) => {
    const stop = pulse.subscribe((current) => {
      if (current === seen) return;
      queueMicrotask(() => stop());
      resolve();
    });
  });
}

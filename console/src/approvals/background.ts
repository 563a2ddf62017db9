import type { StoredEvent, Task } from 'agent-reach';
import { gist } from '../format.js';
import { api } from '../session.js';

const EARLIER_TASKS = 20;

/** A task that asks, and the untrusted sources that it or the latest tasks of its thread have read. */
export async function backgroundOf(id: string): Promise<{ task: Task; sources: string[] }> {
  const task = await api().get('/v1/tasks/{id}', { params: { id } });
  const query = { thread: task.thread, user: task.user, limit: EARLIER_TASKS };
  const thread = task.thread === undefined ? [] : (await api().get('/v1/tasks', { query })).items;
  const earlier = thread.filter((other) => other.id !== id && other.createdAt <= task.createdAt);
  const journals = await Promise.all(
    [task, ...earlier].map(({ id }) => api().get('/v1/tasks/{id}/journal', { params: { id } })),
  );
  return { task, sources: [...new Set(journals.flatMap(({ items }) => untrustedSources(items)))] };
}

function untrustedSources(events: StoredEvent[]): string[] {
  const calls = new Map<string, string>();
  return events.flatMap((event) => {
    if (event.type === 'tool.started') calls.set(event.path, event.url ?? `${event.name}: ${gist(event.args)}`);
    if (event.type === 'taint.added') return event.source;
    return event.type === 'tool.finished' && event.untrusted ? (calls.get(event.path) ?? event.name) : [];
  });
}

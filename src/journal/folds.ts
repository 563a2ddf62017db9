import type { StoredEvent } from './events.js';
import type { Pending, Task, TaskStatus } from './task.js';
import { UsageMeter } from './usage.js';

/** The last thing that the model said, which is all the output that an unfinished task has. */
export function partialOutput(events: readonly StoredEvent[]): string {
  const spoken = events.findLast((event) => spokenText(event).trim() !== '');
  return spoken ? spokenText(spoken) : '';
}

/** What an event says to the user: the text of a reply, unless that is an aside. */
export function spokenText(event: StoredEvent): string {
  return event.type === 'model.finished' && !event.aside ? event.reply.text : '';
}

/** What an event asks of a person, if anything. */
export function pendingOf(event: StoredEvent): Pending | undefined {
  if (event.type !== 'approval.requested' && event.type !== 'question.asked') return undefined;
  const { type, seq, at, path, ...request } = event;
  return { kind: type === 'approval.requested' ? 'approval' : 'question', ...request } as Pending;
}

/** The approvals and questions that have no answer yet. */
export function unanswered(events: readonly StoredEvent[]): Pending[] {
  const open = new Map<string, Pending>();
  for (const event of events) {
    const pending = pendingOf(event);
    if (pending) open.set(pending.id, pending);
    if (event.type === 'approval.answered' || event.type === 'question.answered') open.delete(event.id);
  }
  return [...open.values()];
}

/** Whether an event brings text into its task that an outsider may have written. */
export function taints(event: StoredEvent): boolean {
  return event.type === 'taint.added' || (event.type === 'tool.finished' && event.untrusted === true);
}

/** The calls that have a start and no result. */
export function openCalls(events: readonly StoredEvent[]): StoredEvent<'tool.started'>[] {
  const open = new Map<string, StoredEvent<'tool.started'>>();
  for (const event of events) {
    if (event.type === 'tool.started') open.set(event.path, event);
    if (event.type === 'tool.finished') open.delete(event.path);
  }
  return [...open.values()];
}

/**
 * A task as users see it. For a settled one, its first and last events are enough.
 * `status` is the store's, which also knows of an answer that has arrived and is not yet in the journal.
 */
export function foldTask(id: string, status: TaskStatus, events: readonly StoredEvent[]): Task {
  const { agent, user, thread, speaker, input, at: createdAt } = events[0] as StoredEvent<'task.submitted'>;
  const request = {
    id,
    agent,
    user,
    ...(thread !== undefined && { thread }),
    ...(speaker && { speaker }),
    input,
    createdAt,
  };

  const last = events.at(-1);
  if (last?.type === 'task.finished') {
    const { type, seq, at, path, tainted, ...ending } = last;
    return { ...request, ...ending };
  }
  if (last?.type === 'task.waiting' && status === 'waiting') {
    return { ...request, status, output: last.output, usage: last.usage, pending: last.pending };
  }

  const meter = new UsageMeter();
  for (const event of events) meter.add(event);
  const unsettled = status === 'running' ? status : 'queued';
  return { ...request, status: unsettled, output: partialOutput(events), usage: meter.usage };
}

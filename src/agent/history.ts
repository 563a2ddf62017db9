import { textOf } from '../base/json.js';
import { eventOf, type StoredEvent } from '../journal/events.js';
import type { Store } from '../store/store.js';
import { earlierJournals } from '../task/earlier-journals.js';
import type { TaskInfo } from '../task/run.js';

const CONVERSATION = /^(background|input|turn\/\d+\/((again\/\d+\/)?(epoch|model)|note|call\/\d+(\/fallback)?))$/;

/** Whether a path is in its agent's own conversation, as opposed to a nested call or another branch. */
export function isConversation(path: string): boolean {
  return CONVERSATION.test(path);
}

/**
 * The conversation of the earlier tasks on a task's thread, oldest first. They have all ended, so it never changes.
 * It goes back no further than the last compaction needs, and not past a silence longer than `ttlSeconds`.
 */
export async function threadHistory(
  store: Store,
  task: TaskInfo & { at: number },
  ttlSeconds: number = Number.POSITIVE_INFINITY,
): Promise<StoredEvent[]> {
  if (task.conversation) return JSON.parse((await store.journals.artifact(task.user, task.conversation)) ?? '[]');
  if (task.thread === undefined) return [];

  const conversations: StoredEvent[][] = [];
  let nextAt = task.at;
  let wanted = Number.POSITIVE_INFINITY;

  for await (const events of earlierJournals(store, task)) {
    if (nextAt - (events.at(-1)?.at ?? 0) > ttlSeconds * 1000) break;
    nextAt = events[0]?.at ?? 0;
    const conversation = conversationOf(events);
    conversations.push(conversation);
    wanted = conversation.reduceRight(stillWanted, wanted);
    if (wanted <= 0) break;
  }
  return conversations.reverse().flat();
}

/** Going backwards: how many more messages are needed from before an event. */
function stillWanted(wanted: number, event: StoredEvent): number {
  if (event.type === 'epoch.opened') return Math.min(wanted, event.compaction?.kept ?? wanted);
  if (event.type === 'message.added') return wanted - 1;
  return event.type === 'model.finished' ? wanted - 1 - event.reply.calls.length : wanted;
}

function conversationOf(events: StoredEvent[]): StoredEvent[] {
  const own = events.filter(({ path }) => isConversation(path));
  return own.length > 0 ? own : exchangeOf(events);
}

/** A team or a workflow has no one conversation, so the thread gets what it was asked and what it answered. */
function exchangeOf(events: StoredEvent[]): StoredEvent[] {
  const [first, last] = [events[0], events.at(-1)];
  if (first?.type !== 'task.submitted' || last?.type !== 'task.finished' || last.status !== 'completed') return [];
  const text = textOf(last.output);
  const reply = { model: first.agent, text, calls: [], usage: { inputTokens: 0, outputTokens: 0 } };
  return [
    eventOf({ ...first, type: 'message.added' }, { text: first.input, images: first.images }),
    eventOf({ ...last, type: 'model.finished' }, { reply, durationMs: 0 }),
  ];
}

import { eventOf, type StoredEvent } from '../journal/events.js';
import type { TaskRow } from '../store/tasks.js';
import type { Run } from '../task/run.js';

/** The paths of a task's own conversation, as opposed to those of nested calls and other branches. */
const CONVERSATION = /^(background|input|turn\/\d+\/(epoch|model|note|call\/\d+(\/fallback)?))$/;
const PAGE = 50;

/** The conversation of the earlier tasks on a run's thread, oldest first. They have all ended, so it never changes. */
export async function threadHistory(run: Run): Promise<StoredEvent[]> {
  const { tasks, journals } = run.execution.store;
  const { id, user, thread } = run.task;
  const conversations: StoredEvent[][] = [];

  let page = [(await tasks.get(id)) as TaskRow];
  while (page.length > 0) {
    page = await tasks.list({ user, thread }, PAGE, page.at(-1)?.number);
    for (const earlier of page) conversations.push(conversationOf(await journals.read(earlier.id)));
  }
  return conversations.reverse().flat();
}

function conversationOf(events: StoredEvent[]): StoredEvent[] {
  const own = events.filter(({ path }) => CONVERSATION.test(path));
  return own.length > 0 ? own : exchangeOf(events);
}

/** A team or a workflow has no one conversation, so the thread gets what it was asked and what it answered. */
function exchangeOf(events: StoredEvent[]): StoredEvent[] {
  const [first, last] = [events[0], events.at(-1)];
  if (first?.type !== 'task.submitted' || last?.type !== 'task.finished' || last.status !== 'completed') return [];
  const text = typeof last.output === 'string' ? last.output : JSON.stringify(last.output);
  const reply = { model: first.agent, text, calls: [], usage: { inputTokens: 0, outputTokens: 0 } };
  return [
    eventOf({ ...first, type: 'message.added' }, { text: first.input, images: first.images }),
    eventOf({ ...last, type: 'model.finished' }, { reply, durationMs: 0 }),
  ];
}

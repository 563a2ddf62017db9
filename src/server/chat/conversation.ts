import { randomUUID } from 'node:crypto';
import { head } from '../../base/text.js';
import type { Task, TaskHandle } from '../../index.js';
import { answers, firstPending, latestSeq, reply } from '../replies.js';
import { type Asking, submit } from '../tasks.js';
import type { Chat, Turn } from './request.js';

/** A task that is working on a chat's latest message, and the event after which it does. */
export interface Exchange {
  handle: TaskHandle;
  after: number;
}

/**
 * Takes up a chat. One that we have seen so far goes on in its thread, which also has its tool results and its taint.
 * Any other, such as one with an edited message, starts a thread with the earlier turns as untrusted history.
 */
export async function takeUp(asking: Asking, chat: Chat, idempotencyKey: string | undefined): Promise<Exchange> {
  const { agent, system, earlier, latest } = chat;
  const unchanged = await lastOfThread(asking, labelOf(chat, system, earlier));
  const previous = unchanged ?? (await lastOfThread(asking, labelOf(chat, undefined, earlier)));

  const pending = previous && firstPending(previous);
  if (pending && answers(pending, latest.text)) {
    const after = await latestSeq(asking.reach.task(pending.taskId));
    return { handle: await reply(asking, pending, latest.text), after };
  }
  const handle = await submit(asking, {
    agent,
    input: [!unchanged && system, latest.text.trim() || (latest.images.length > 0 && '(An image.)')]
      .filter(Boolean)
      .join('\n\n'),
    images: latest.images,
    thread: previous?.thread ?? `chat-${head(idempotencyKey ?? randomUUID(), 200)}`,
    history: previous || earlier.length === 0 ? undefined : transcriptOf(earlier),
    idempotencyKey,
  });
  return { handle, after: 0 };
}

/** Notes the chat as its client will send it next time, with its system message the same or not. */
export function remember({ reach, caller }: Asking, chat: Chat, taskId: string, text: string): Promise<unknown> {
  const turns: Turn[] = [...chat.earlier, chat.latest, { role: 'assistant', text, images: [] }];
  const labels = [labelOf(chat, chat.system, turns), labelOf(chat, undefined, turns)];
  return Promise.all(labels.map((label) => reach.threads.bookmark(caller.user, label, taskId)));
}

/** The task that a label stands for, unless its thread has gone on since. */
async function lastOfThread({ reach, caller: { user } }: Asking, label: string): Promise<Task | undefined> {
  const id = await reach.threads.bookmarked(user, label);
  if (id === undefined) return undefined;
  const { thread } = await reach.task(id).get();
  const [newest] = (await reach.tasks.list({ user, thread, limit: 1 })).items;
  return newest?.id === id ? newest : undefined;
}

function labelOf({ agent }: Chat, system: string | undefined, turns: Turn[]): string {
  return JSON.stringify([agent, system, turns.map(({ role, text, images }) => [role, text.trim(), images])]);
}

function transcriptOf(turns: Turn[]): string {
  const lines = turns.map(({ role, text }) => `${role === 'user' ? 'User' : 'You'}: ${text}`);
  return ['The conversation so far:', ...lines].join('\n\n');
}

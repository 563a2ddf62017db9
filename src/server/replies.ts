import type { Approval, Json, Pending, Task, TaskEvent, TaskHandle } from '../index.js';
import { invalid } from './input.js';
import type { Asking } from './tasks.js';

/** Where the task's own agent speaks, as opposed to a member of its team. */
const OWN_REPLY = /^turn\/\d+\/model$/;
const YES = /^(approve|confirm|批准|确认)[.!。！]?$/i;
const CONFIRMED = /^(confirm|确认)/i;
const NO = /^(?:deny\b|拒绝)[\s:：,，.。]*(.*)$/is;

/** An output as text. */
export function outputText(output: Json): string {
  return typeof output === 'string' ? output : JSON.stringify(output, null, 2);
}

/** Whether an event is a piece of what the task's own agent says, or takes such pieces back. */
export function isOwnText(event: TaskEvent): event is Extract<TaskEvent, { type: `text.${string}` }> {
  return event.type.startsWith('text.') && OWN_REPLY.test(event.path);
}

/** A call with its exact arguments, in Markdown. JSON in a fence cannot close it: no line of it starts with a backtick. */
export function approvalText({ tool, args, reason }: Approval): string {
  const why = reason.replace(/\s+/g, ' ');
  return `Approval needed.\n\n\`\`\`json\n${JSON.stringify({ tool, args, why }, null, 2)}\n\`\`\``;
}

/** What a task waits for, worded for a person who can only reply in text. */
export function pendingText(pending: Pending): string {
  if (pending.kind === 'question') return pending.question;
  return `${approvalText(pending)}\n\nReply "${pending.dangerous ? 'confirm' : 'approve'}", or "deny" and a reason.`;
}

/** What a waiting task is asked about first. */
export function firstPending(task: Task): Pending | undefined {
  return task.status === 'waiting' ? task.pending[0] : undefined;
}

/** Whether a text answers what is pending. Only a plain yes or no answers an approval. */
export function answers(pending: Pending, text: string): boolean {
  return pending.kind === 'question' || YES.test(text.trim()) || NO.test(text.trim());
}

/** Gives a person's text to what is pending, with the caller's own rights, and so resumes its task. */
export async function reply({ reach, caller }: Asking, pending: Pending, text: string): Promise<TaskHandle> {
  const said = text.trim();
  if (!answers(pending, said)) throw invalid('The task waits for an approval.', 'Reply "approve" or "deny".');
  if (pending.kind === 'question') {
    await reach.task(pending.taskId).answer(text, { ...caller.actor, question: pending.id });
    return reach.task(pending.taskId);
  }
  const actor = { ...caller.actor, confirm: CONFIRMED.test(said) };
  if (YES.test(said)) return reach.approvals.approve(pending.id, actor);
  return reach.approvals.deny(pending.id, NO.exec(said)?.[1] || undefined, actor);
}

/** The `seq` of a task's latest event, from which to watch only what is new. */
export async function latestSeq(handle: TaskHandle): Promise<number> {
  return (await handle.milestones()).at(-1)?.seq ?? 0;
}

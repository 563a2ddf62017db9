import { taints } from '../journal/folds.js';
import type { Run } from '../task/run.js';
import type { Tool } from './tool.js';

/**
 * Records that untrusted text has entered the task by another way than a tool's result, such as a recalled memory.
 * Call it before a model sees the text. Calling it again, as on a resume, records nothing more.
 */
export function taint(run: Run, source: string): void {
  run.recordOnce('taint.added', { source });
}

/** Taints a task whose agent is offered a tool that an outsider described. */
export function taintByDescriptions(run: Run, offered: readonly Tool[]): void {
  const tool = offered.find(({ untrustedDescription }) => untrustedDescription);
  if (tool) taint(run.branch('descriptions'), `the description of ${tool.name}`);
}

/** Records text that the user or the operator wrote, so that the URLs and values in it do not count as invented. */
export function trust(run: Run, text: string): void {
  run.recordOnce('trust.added', { text });
}

/**
 * Whether the task has read untrusted content, in any branch or earlier in its thread. Call it inside a step.
 * With `before`, only the events before that one count.
 */
export async function isTainted(run: Run, before: number = Number.POSITIVE_INFINITY): Promise<boolean> {
  const first = run.events.find(taints);
  if (first && first.seq < before) return true;
  const { user, thread } = run.task;
  return thread !== undefined && run.execution.store.tasks.isThreadTainted(user, thread);
}

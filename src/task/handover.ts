import type { Failure } from '../base/error.js';
import type { StoredEvent } from '../journal/events.js';
import type { BudgetName } from './budget.js';
import type { LiveJournal } from './live-journal.js';

/** A task that waits for a person when a budget is spent, and who may extend it. */
export interface Handover {
  approvers?: string[];
}

/** How many times over a task may use a budget: once, and once more for each extension that a person has approved. */
export function allowance(journal: LiveJournal, name: BudgetName): number {
  let times = 1;
  while (answerAt(journal, pathOf(name, times))?.decision === 'approve') times++;
  return times;
}

/** Asks a person to extend a budget that is spent. Gives false if they have already refused. */
export function handOver(
  journal: LiveJournal,
  name: BudgetName,
  { message }: Failure,
  { approvers }: Handover,
): boolean {
  const path = pathOf(name, allowance(journal, name));
  if (answerAt(journal, path)) return false;
  if (journal.at(path)) return true;
  const reason = `${message} Approve to give it as much again.`;
  journal.append(path, 'approval.requested', {
    ...journal.nextRequest(),
    tool: 'extend_budget',
    args: { budget: name },
    reason,
    approvers,
  });
  return true;
}

function pathOf(name: BudgetName, times: number): string {
  return `budget/${name}/${times}`;
}

function answerAt(journal: LiveJournal, path: string): StoredEvent<'approval.answered'> | undefined {
  return journal.at(path)?.find((event) => event.type === 'approval.answered');
}

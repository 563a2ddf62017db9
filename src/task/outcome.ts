import type { Failure } from '../base/error.js';
import type { Json } from '../base/json.js';
import type { StoredEvent } from '../journal/events.js';
import { openCalls, partialOutput, taints, unanswered } from '../journal/folds.js';
import type { Ending, TaskStatus } from '../journal/task.js';
import type { LiveJournal } from './live-journal.js';

/** Why a run stopped. */
export type Outcome =
  | { kind: 'completed'; output: Json }
  | { kind: 'failed'; failure: Failure }
  | { kind: 'cancelled' }
  /** Every branch is parked. */
  | { kind: 'waiting' }
  /** The runtime is closing. */
  | { kind: 'interrupted' }
  /** The journal cannot be written, so the task stays as a crash would have left it. */
  | { kind: 'broken'; error: unknown };

/** Appends a run's last events, and gives the status that they leave the task in. */
export function recordOutcome(journal: LiveJournal, outcome: Outcome): TaskStatus {
  const { events } = journal;
  switch (outcome.kind) {
    case 'completed':
      return finish(journal, { status: 'completed', output: outcome.output });
    case 'failed':
      return finish(journal, { status: 'failed', output: partialOutput(events), failure: outcome.failure });
    case 'cancelled':
      return finish(journal, { status: 'cancelled', output: partialOutput(events) });
    case 'waiting': {
      const usage = journal.meter.usageAt(Date.now());
      journal.append('', 'task.waiting', { pending: unanswered(events), output: partialOutput(events), usage });
      return 'waiting';
    }
    case 'interrupted':
      journal.append('', 'task.interrupted', {});
      return 'queued';
    case 'broken':
      throw outcome.error;
  }
}

function finish(journal: LiveJournal, ending: Ending): TaskStatus {
  for (const call of openCalls(journal.events)) {
    const result = { status: 'fatal', durationMs: Date.now() - call.at, error: cutShort(call) } as const;
    journal.append(call.path, 'tool.finished', { name: call.name, ...result });
  }
  const tainted = journal.events.some(taints) || undefined;
  journal.append('', 'task.finished', { ...ending, usage: journal.meter.usageAt(Date.now()), tainted });
  return ending.status;
}

function cutShort({ effect }: StoredEvent<'tool.started'>): Failure {
  const message = 'The task ended before this call finished.';
  if (effect === 'read') return { code: 'cancelled', message, hint: 'Call it again if it is still needed.' };
  return { code: 'outcome_unknown', message, hint: 'It may have had its effect. Check before doing it again.' };
}

import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { parse } from '../../config/parse.js';
import { digest } from '../../journal/chain.js';
import type { StoredEvent } from '../../journal/events.js';
import type { Submission } from '../../journal/task.js';
import { newTrace } from '../../journal/trace-context.js';
import { isTeam } from '../../orchestration/config.js';
import type { Actor } from '../request.js';
import type { Parts } from '../wiring/parts.js';
import { programFor } from './programs.js';
import { recordOf } from './record.js';

const forkSchema = z.strictObject({
  /** The path of the first step to take afresh, such as `turn/3`. Without it, all are. */
  at: z.string().min(1).optional(),
  model: z.string().optional(),
  /** In place of the agent's own. */
  instructions: z.string().optional(),
  temperature: z.number().min(0).max(2).optional(),
});

/** Where a fork starts, and what it changes. */
export type ForkOptions = z.input<typeof forkSchema>;

/** Starts a task that has another's steps up to a point, and gives its id. It sees that one's thread and is not on it. */
export async function forkTask(parts: Parts, id: string, options: ForkOptions, actor: Actor): Promise<string> {
  const { at: from, model, ...changes } = parse(forkSchema, options, 'the fork', 'invalid_request');
  const record = await recordOf(parts, id);
  const { type, seq, at, path, thread, skills, ...original } = record.events[0] as StoredEvent<'task.submitted'>;
  const config = parts.agents.configs.get(original.agent);
  if (original.call || original.rollback || original.agent.startsWith('(')) {
    throw refusal(`Task ${id} is not an agent's, so it cannot be forked.`, 'Fork a task that has a model in it.');
  }
  if (changes.instructions !== undefined && config && isTeam(config)) {
    throw refusal('A team has no one set of instructions.', "Change the config instead: a fork runs under today's.");
  }

  const history = JSON.stringify(record.history);
  const submission: Submission = {
    ...original,
    ...rightsOf(actor, original.user),
    model: model ?? original.model,
    origin: parts.config.origin,
    trace: parts.config.telemetry && newTrace(),
    conversation: digest(history),
    fork: { of: id, at: from, ...changes },
  };
  // An approval was for the original's call alone.
  const events = prefixOf(record.events, from).filter((event) => !event.type.startsWith('approval.'));
  if (await startsTainted(parts, record.events, thread)) {
    events.push({ type: 'taint.added', seq, at, path: 'fork', source: 'thread' });
  }
  const program = await programFor(parts, submission);
  return parts.scheduler.submit(submission, program, { seed: { events, artifacts: { history } } });
}

/** A user's fork acts as that user does now, not as whoever sent the original did then. The operator's is a true copy. */
function rightsOf({ user, roles, domains }: Actor, owner: string): Partial<Submission> {
  return user === undefined ? {} : { roles, domains, speaker: user === owner ? undefined : user };
}

function prefixOf(events: StoredEvent[], from: string | undefined): StoredEvent[] {
  if (from === undefined) return [];
  const end = events.findIndex(({ path }) => path === from || path.startsWith(`${from}/`));
  if (end < 0) throw refusal(`The task has no step "${from}".`, 'See its steps with `reach tasks show`.');
  return events.slice(0, end);
}

/** The thread's earlier turns come along, and so must their taint. */
async function startsTainted({ store }: Parts, events: StoredEvent[], thread: string | undefined): Promise<boolean> {
  if (events.some(({ type, path }) => type === 'taint.added' && path === 'fork')) return true;
  const { user } = events[0] as StoredEvent<'task.submitted'>;
  return thread !== undefined && store.tasks.isThreadTainted(user, thread);
}

function refusal(message: string, hint: string): ReachError {
  return new ReachError({ code: 'invalid_request', message, hint });
}

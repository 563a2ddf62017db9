import { failureOf, ReachError } from '../../base/error.js';
import { type Json, textOf } from '../../base/json.js';
import type { Secrets } from '../../gate/secrets.js';
import { isFinal } from '../../journal/task.js';
import type { ScheduleRow } from '../../store/schedules.js';
import type { Parts } from '../wiring/parts.js';
import type { Definition, LastRun, Submit } from './schedules.js';
import { nextRun } from './timetable.js';

/** A run that is later than this was missed. */
const LATE_MS = 60_000;
/** These pass by themselves, so the run stays due. */
const PASSING = new Set(['queue_full', 'runtime_closed', 'store_busy', 'store_unavailable']);

type Result = Omit<LastRun, 'dueAt'> & { task?: string };

/**
 * Deals with a schedule that is due. Its task's idempotency key is the moment that it was due, so neither another
 * process nor a restart half way through can start it twice; and it moves on only afterwards, so none is lost.
 */
export async function fire(parts: Parts, submit: Submit, row: ScheduleRow, now: number): Promise<void> {
  const definition: Definition = JSON.parse(row.definition);
  const { task = row.last_task, ...result } = await run(parts, submit, row, definition, now);
  if (PASSING.has(result.failure?.code ?? '')) return;
  await parts.store.schedules.advance(row, nextRun(definition, now), task, { dueAt: row.next_at, ...result });
}

async function run(
  { store, secrets }: Parts,
  submit: Submit,
  row: ScheduleRow,
  definition: Definition,
  now: number,
): Promise<Result> {
  const { input, agent, thread, roles, domains, overlap, missed } = definition;
  const isOnTime = (nextRun(definition, now - LATE_MS) ?? Number.POSITIVE_INFINITY) <= now;
  if (missed === 'skip' && !isOnTime) return { outcome: 'missed' };

  const previous = row.last_task === null ? undefined : await store.tasks.get(row.last_task);
  if (overlap === 'skip' && previous && !isFinal(previous.status)) return { outcome: 'overlapped' };

  try {
    const context = contextOf(definition, secrets);
    const idempotencyKey = `schedule ${row.id} ${row.next_at}`;
    const { id } = await submit({ input, agent, thread, context, roles, domains, user: row.owner, idempotencyKey });
    return { outcome: 'started', task: id };
  } catch (error) {
    return { outcome: 'failed', failure: failureOf(error, { code: 'internal', hint: 'The next run tries again.' }) };
  }
}

/** The context as it was given. Submitting it withholds its secrets again. */
function contextOf({ context, withheld = [] }: Definition, secrets: Secrets): Json | undefined {
  const given = secrets.restore(context, withheld);
  const lost = withheld.find((standIn) => textOf(given).includes(standIn));
  if (lost === undefined) return given;
  const message = `The schedule's context brought ${lost}, and no secret or key here has that value now.`;
  throw new ReachError({ code: 'secret_missing', message, hint: "Set the schedule's context again." });
}

import { z } from 'zod';
import type { StoredEvent, Task, TaskEvent, TaskHandle } from '../../index.js';
import { checked } from '../input.js';
import { route } from '../route.js';
import { pageOf, time, whole } from '../schemas.js';
import { eventStream, frame } from '../sse.js';
import { hasEnded } from '../tasks.js';

const seq = z.coerce.number<number>().int().nonnegative();

const storedEvent = z
  .looseObject({ type: z.string(), seq: z.number().int(), at: time, path: z.string() })
  .meta({ id: 'Event' }) as z.ZodType as z.ZodType<StoredEvent>;

async function* framesOf(events: AsyncIterable<TaskEvent>): AsyncGenerator<string, void> {
  for await (const event of events) {
    yield frame(event, { event: event.type, id: 'seq' in event ? event.seq : undefined });
  }
}

async function hasMore(task: Task, handle: TaskHandle, after: number): Promise<boolean> {
  if (after === 0 || !hasEnded(task)) return true;
  for await (const _ of handle.events({ after })) return true;
  return false;
}

/** What tasks do, as it happens. */
export const eventRoutes = [
  route({
    method: 'get',
    path: '/v1/tasks/{id}/events',
    operation: 'streamTaskEvents',
    summary: "Stream a task's events until it ends or waits for a person. Leaving does not cancel it",
    headers: { 'Last-Event-ID': 'Start after the event with this `seq`.' },
    query: z.object({ after: seq.optional().describe('The same as Last-Event-ID, which takes precedence.') }),
    produces: 'text/event-stream',
    handle: async (call) => {
      const { reach, caller, context, query, params } = call;
      const after = checked(seq, context.req.header('last-event-id') ?? query.after ?? 0, 'Last-Event-ID');
      const handle = reach.task(params.id);
      const task = await handle.get(caller.actor);
      // An EventSource comes back whenever a stream ends, until it is told that there is no more.
      if (!(await hasMore(task, handle, after))) return new Response(null, { status: 204 });
      return eventStream(call, (signal) => framesOf(handle.events({ after, signal })));
    },
  }),
  route({
    method: 'get',
    path: '/v1/tasks/{id}/journal',
    operation: 'getTaskJournal',
    summary: "Get all of a task's stored events at once",
    response: pageOf(storedEvent),
    handle: async ({ reach, caller, params }) => whole(await reach.task(params.id).journal(caller.actor)),
  }),
  route({
    method: 'get',
    path: '/v1/events',
    operation: 'streamChanges',
    summary: 'Stream each start, wait and end of every task that the caller may see, from now on',
    produces: 'text/event-stream',
    handle: async (call) =>
      eventStream(call, async function* (signal): AsyncGenerator<string, void> {
        for await (const change of call.reach.activity.changes({ ...call.caller.actor, signal })) {
          if (call.closing.aborted) return;
          yield frame(change, { event: change.type });
        }
      }),
  }),
];

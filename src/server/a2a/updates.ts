import { sleep } from '../../base/sleep.js';
import type { JsonObject, TaskEvent, TaskHandle } from '../../index.js';
import { isOwnText } from '../replies.js';
import { hasEnded } from '../tasks.js';
import { artifactOf, type Ids, STATES, viewOf } from './task-view.js';

const POLL_MS = 250;

/** How far a stream goes: a sender's until the task needs them, and a subscriber's to the task's end. */
export interface Extent {
  signal: AbortSignal;
  toTheEnd: boolean;
  historyLength?: number;
}

/** A task's stream in A2A's JSON: the task, its text as it comes, then its whole output and its last status. */
export async function* updatesOf(
  handle: TaskHandle,
  { signal, toTheEnd, historyLength }: Extent,
): AsyncGenerator<JsonObject, void> {
  let { view, task, seq } = await viewOf(handle, historyLength);
  const ids = { taskId: view.id, contextId: view.contextId };
  yield { task: view };

  do {
    if (toTheEnd) await movedOn(handle, seq, signal);
    yield* progressOf(handle.events({ after: seq, signal }), ids);
    if (signal.aborted) return;

    ({ view, task, seq } = await viewOf(handle));
    for (const artifact of view.artifacts) yield { artifactUpdate: { ...ids, artifact, lastChunk: true } };
    yield { statusUpdate: { ...ids, status: view.status } };
  } while (toTheEnd && !hasEnded(task));
}

/** Resolves once a task has an event after `seq` or no longer waits for a person. */
async function movedOn(handle: TaskHandle, seq: number, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && (await handle.get()).status === 'waiting') {
    for await (const _ of handle.events({ after: seq, signal })) return;
    await sleep(POLL_MS, signal).catch(() => {});
  }
}

async function* progressOf(events: AsyncIterable<TaskEvent>, ids: Ids): AsyncGenerator<JsonObject, void> {
  let speaking: string | undefined;
  for await (const event of events) {
    if (event.type === 'task.started') {
      yield {
        statusUpdate: { ...ids, status: { state: STATES.running, timestamp: new Date(event.at).toISOString() } },
      };
    }
    if (!isOwnText(event)) continue;
    // Each reply takes the place of the one before, and so does nothing when one is withdrawn.
    const text = event.type === 'text.delta' ? event.text : '';
    yield { artifactUpdate: { ...ids, artifact: artifactOf(text), append: text !== '' && event.path === speaking } };
    speaking = event.path;
  }
}

import type { JsonObject, TaskHandle } from '../../index.js';
import { isOwnText } from '../replies.js';
import { artifactOf, STATES, viewOf } from './task-view.js';

/** A task's stream in A2A's JSON: the task, its text as it comes, then its whole output and its last status. */
export async function* updatesOf(
  handle: TaskHandle,
  signal: AbortSignal,
  historyLength?: number,
): AsyncGenerator<JsonObject, void> {
  const { view, seq } = await viewOf(handle, historyLength);
  const ids = { taskId: view.id, contextId: view.contextId };
  yield { task: view };

  let speaking: string | undefined;
  for await (const event of handle.events({ after: seq, signal })) {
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
  if (signal.aborted) return;

  const { status, artifacts } = (await viewOf(handle)).view;
  for (const artifact of artifacts) yield { artifactUpdate: { ...ids, artifact, lastChunk: true } };
  yield { statusUpdate: { ...ids, status } };
}

import type { Json, JsonObject, StoredEvent, Task, TaskHandle, TaskStatus } from '../../index.js';
import { firstPending, pendingText } from '../replies.js';

/** A2A's name for each status. */
export const STATES: Record<TaskStatus, string> = {
  queued: 'TASK_STATE_SUBMITTED',
  running: 'TASK_STATE_WORKING',
  waiting: 'TASK_STATE_INPUT_REQUIRED',
  completed: 'TASK_STATE_COMPLETED',
  failed: 'TASK_STATE_FAILED',
  cancelled: 'TASK_STATE_CANCELED',
};

/** What ties a message or an update to its task. */
export interface Ids {
  taskId: string;
  contextId: string;
}

/** A task in A2A's JSON. */
export interface TaskView extends JsonObject {
  id: string;
  contextId: string;
  status: JsonObject;
  artifacts: JsonObject[];
}

/** A task in A2A's terms, with the latest `historyLength` messages, beside the task and the `seq` that it has reached. */
export async function viewOf(
  handle: TaskHandle,
  historyLength: number = Number.POSITIVE_INFINITY,
): Promise<{ view: TaskView; task: Task; seq: number }> {
  // The journal comes first, so that whoever watches from `seq` may see a change twice but never misses one.
  const events = await handle.milestones();
  const task = await handle.get();
  const { seq = 0, at = 0 } = events.at(-1) ?? {};
  const ids = { taskId: task.id, contextId: task.thread ?? task.id };
  const history = events.flatMap((event) => saidIn(event, ids));
  const view = {
    id: task.id,
    contextId: ids.contextId,
    status: { ...statusOf(task, ids, seq), timestamp: new Date(at).toISOString() },
    artifacts: task.status === 'completed' ? [artifactOf(task.output)] : [],
    history: history.slice(Math.max(0, history.length - historyLength)),
    metadata: { agent: task.agent },
  };
  return { view, task, seq };
}

/** A task's output, or a piece of it, as its one artifact. */
export function artifactOf(output: Json): JsonObject {
  const part = typeof output === 'string' ? { text: output } : { data: output, mediaType: 'application/json' };
  return { artifactId: 'output', name: 'output', parts: [part] };
}

function statusOf(task: Task, ids: Ids, seq: number): JsonObject {
  const state = STATES[task.status];
  const pending = firstPending(task);
  if (pending) {
    return {
      state,
      message: messageOf(ids, seq, 'ROLE_AGENT', [{ text: pendingText(pending) }, { data: { ...pending } }]),
    };
  }
  if (task.status !== 'failed') return { state };
  const { failure } = task;
  const parts = [{ text: `${failure.message} ${failure.hint}` }, { data: { ...failure } }];
  return { state, message: messageOf(ids, seq, 'ROLE_AGENT', parts) };
}

function saidIn(event: StoredEvent, ids: Ids): JsonObject[] {
  const said = (role: string, text: string): JsonObject[] => [messageOf(ids, event.seq, role, [{ text }])];
  switch (event.type) {
    case 'task.submitted':
      return said('ROLE_USER', event.input);
    case 'task.waiting':
      return event.pending[0] ? said('ROLE_AGENT', pendingText(event.pending[0])) : [];
    case 'question.answered':
      return said('ROLE_USER', event.text);
    case 'approval.answered':
      return said('ROLE_USER', event.decision);
    default:
      return [];
  }
}

function messageOf(ids: Ids, seq: number, role: string, parts: JsonObject[]): JsonObject {
  return { messageId: `${ids.taskId}-${seq}`, ...ids, role, parts };
}

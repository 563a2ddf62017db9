import type { JsonObject } from '../../base/json.js';
import type { StoredEvent } from '../../journal/events.js';
import { earlierJournals } from '../../task/earlier-journals.js';
import type { Run } from '../../task/run.js';

/** Records the variables that a workflow passes to its next task on the thread. */
export async function remember(run: Run, agent: string, variables: JsonObject): Promise<void> {
  if (run.task.thread !== undefined && Object.keys(variables).length > 0) await run.step(keyOf(agent), () => variables);
}

/** Those of some variables that the workflow last recorded on this thread. */
export async function recall(run: Run, agent: string, names: readonly string[]): Promise<JsonObject> {
  if (run.task.thread === undefined || names.length === 0) return {};
  const found = await run.step('remembered', (step) => lastRecorded(step, keyOf(agent)));
  return Object.fromEntries(Object.entries(found).filter(([name]) => names.includes(name)));
}

function keyOf(agent: string): string {
  return `remember/${agent}`;
}

async function lastRecorded({ execution, task }: Run, key: string): Promise<JsonObject> {
  const isRecord = (event: StoredEvent): boolean =>
    event.type === 'step.finished' && `/${event.path}`.endsWith(`/${key}`);

  for await (const events of earlierJournals(execution.store, task)) {
    const record = events.findLast(isRecord);
    if (record?.type === 'step.finished') return record.value as JsonObject;
  }
  return {};
}

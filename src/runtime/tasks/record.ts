import { z } from 'zod';
import { threadHistory } from '../../agent/history.js';
import { parse } from '../../config/parse.js';
import type { StoredEvent } from '../../journal/events.js';
import type { Parts } from '../wiring/parts.js';

/** A task in one JSON value, which replays anywhere that has its agent. This is a stored format. */
export interface TaskRecord {
  format: 'agent-reach/task';
  version: 1;
  id: string;
  events: StoredEvent[];
  /** The conversation of the earlier tasks on its thread. */
  history: StoredEvent[];
  /** The texts that the events refer to, by id. */
  artifacts: Record<string, string>;
}

const ARTIFACT_ID = /\b[0-9a-f]{64}\b/g;

const event = z.looseObject({ type: z.string(), seq: z.number(), at: z.number(), path: z.string() });
const submitted = event.extend({
  type: z.literal('task.submitted'),
  agent: z.string(),
  user: z.string(),
  input: z.string(),
  needs: z.array(z.string()),
});

const recordSchema = z.looseObject({
  format: z.literal('agent-reach/task'),
  version: z.literal(1, 'Expected 1; a later version needs a later Agent-Reach'),
  id: z.string(),
  events: z.tuple([submitted], event),
  history: z.array(event),
  artifacts: z.record(z.string(), z.string()),
});

/** Gathers all that a task's journal depends on. */
export async function recordOf({ store, agents }: Parts, id: string): Promise<TaskRecord> {
  const events = await store.journals.read(id);
  const first = events[0] as StoredEvent<'task.submitted'>;
  const ttl = agents.configs.get(first.agent)?.context.threadTtl;
  const history = await threadHistory(store, { ...first, id }, ttl);

  const artifacts: TaskRecord['artifacts'] = {};
  // A copy that is kept for undoing is exact, secrets included, and no replay needs it.
  const replayed = first.rollback ? [] : events.filter(({ type }) => type !== 'undo.saved');
  for (const artifact of new Set(JSON.stringify([replayed, history]).match(ARTIFACT_ID))) {
    const content = artifact === first.conversation ? undefined : await store.journals.artifact(first.user, artifact);
    if (content !== undefined) artifacts[artifact] = content;
  }
  return { format: 'agent-reach/task', version: 1, id, events, history, artifacts };
}

/** Checks a record that came from a file. */
export function checkRecord(value: unknown): TaskRecord {
  return parse(recordSchema, value, 'the exported task', 'invalid_request') as unknown as TaskRecord;
}

import { z } from 'zod';
import type { JsonObject } from '../base/json.js';
import { defineTool, type Tool, type ToolFailure, toolFailure } from '../gate/tool.js';
import type { Run } from '../task/run.js';

const NAME = 'update_notes';
const MOST_CHARS = 4000;

/** An agent's working notes. They are nothing but this tool's last result, so they last as long as the journal. */
export const updateNotes: Tool = defineTool({
  name: NAME,
  description: 'Keep notes for a long task, such as its plan and findings. They outlast the trimming of old turns.',
  input: z.object({ notes: z.looseObject({}).describe('Merged into your notes by key; null removes a key') }),
  effect: 'write',
  idempotent: true,
  trusted: true,
  run({ notes }, { run }): JsonObject | ToolFailure {
    const merged = Object.entries({ ...notesAt(run), ...notes }).filter(([, value]) => value !== null);
    const all = Object.fromEntries(merged) as JsonObject;
    if (JSON.stringify(all).length <= MOST_CHARS) return all;
    const message = `The notes would pass ${MOST_CHARS} characters, so they were not changed.`;
    return toolFailure('fatal', { code: 'notes_full', message, hint: 'Shorten or remove some, or write a file.' });
  },
  // The notes end with their task, so a rollback has nothing to put back.
  undo: (): void => {},
  toText: (): string => 'Noted.',
});

/** The notes of the agent that a run belongs to. */
export function notesAt(run: Run): JsonObject {
  const agentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf('turn/'), 0));
  const last = run.events.findLast(
    (event) =>
      event.type === 'tool.finished' &&
      event.name === NAME &&
      event.status === 'ok' &&
      agentOf(event.path) === agentOf(run.path),
  );
  return last?.type === 'tool.finished' ? (last.data as JsonObject) : {};
}

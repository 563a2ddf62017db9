import { z } from 'zod';
import { parse } from '../../config/parse.js';
import type { Task } from '../../journal/task.js';
import { UsageMeter } from '../../journal/usage.js';
import { isDamage } from '../../store/journals.js';
import type { Store } from '../../store/store.js';
import type { TaskRow } from '../../store/tasks.js';
import { readTask } from '../../task/watch.js';
import type { Parts } from '../wiring/parts.js';

/** Which tasks to list. */
export const querySchema = z.strictObject({
  user: z.string().optional(),
  agent: z.string().optional(),
  thread: z.string().optional(),
  status: z.enum(['queued', 'running', 'waiting', 'completed', 'failed', 'cancelled']).optional(),
  limit: z.number().int().min(1).max(1000).default(50),
  /** The `next` of the page before. */
  after: z
    .string()
    .regex(/^\d{1,15}$/, 'Expected the `next` of an earlier page')
    .optional(),
});

/** One page of a list. `next` is null on the last. */
export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** The page of `limit` rows, from a query that asked for one more. */
export function pageOf<Row>(rows: Row[], limit: number, cursorOf: (last: Row) => string | number): Page<Row> {
  const items = rows.slice(0, limit);
  return { items, next: rows.length > limit ? String(cursorOf(items.at(-1) as Row)) : null };
}

/** One page of tasks' rows, newest first. */
export async function taskRows(
  store: Store,
  { limit, after, ...filter }: z.output<typeof querySchema>,
): Promise<Page<TaskRow>> {
  const rows = await store.tasks.list(filter, limit + 1, after === undefined ? undefined : Number(after));
  return pageOf(rows, limit, ({ number }) => number);
}

/** `reach.tasks`. */
export class TaskList {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Newest first. A task that cannot be read is listed as failed, with `store_damaged`. */
  async list(query: z.input<typeof querySchema> = {}): Promise<Page<Task>> {
    const { store } = this.#parts;
    const { items, next } = await taskRows(store, parse(querySchema, query, 'the query', 'invalid_request'));
    const tasks = items.map((row) => readTask(store, row).catch((error) => standIn(store, row, error)));
    return { items: (await Promise.all(tasks)).flat(), next };
  }
}

/** What the row says of a task whose journal cannot be read, unless that is because it has just been erased. */
async function standIn(store: Store, row: TaskRow, error: unknown): Promise<Task[]> {
  if (!isDamage(error)) throw error;
  const { id, agent, owner: user, thread, created_at: createdAt } = row;
  if (!(await store.tasks.get(id))) return [];
  const request = { id, agent, user, ...(thread !== null && { thread }), input: '', createdAt };
  const failure = { code: error.code, message: error.message, hint: error.hint };
  return [{ ...request, status: 'failed', output: '', failure, usage: new UsageMeter().usage }];
}

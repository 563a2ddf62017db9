import { z } from 'zod';
import { parse } from '../config/parse.js';
import type { Task } from '../journal/task.js';
import { readTask } from '../task/watch.js';
import type { Parts } from './parts.js';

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

/** `reach.tasks`. */
export class TaskList {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Newest first. */
  async list(query: z.input<typeof querySchema> = {}): Promise<Page<Task>> {
    const { store } = this.#parts;
    const { limit, after, ...filter } = parse(querySchema, query, 'the query', 'invalid_request');
    const rows = await store.tasks.list(filter, limit + 1, after === undefined ? undefined : Number(after));
    const items = await Promise.all(rows.slice(0, limit).map((row) => readTask(store, row)));
    return { items, next: rows.length > limit ? String(rows[limit - 1]?.number) : null };
  }
}

import { rm } from 'node:fs/promises';
import { z } from 'zod';
import type { AuditEntry } from '../../audit/entries.js';
import type { Head } from '../../audit/signer.js';
import type { Verification } from '../../audit/verify.js';
import { parse } from '../../config/parse.js';
import { findTask, waitForTask } from '../../task/watch.js';
import { identifier } from '../request.js';
import type { Parts } from '../wiring/parts.js';
import { type Page, querySchema, taskRows } from './task-list.js';

const DAY_MS = 86_400_000;

const auditQuery = querySchema.omit({ status: true }).extend({
  task: z.string().optional(),
  decision: z.enum(['allowed', 'approved', 'denied', 'invalid', 'undecided']).optional(),
});

const daysSchema = z.object({
  days: z.number('Expected the days to keep, here or in audit.retentionDays').nonnegative(),
});

const headSchema = z.object({ number: z.int().positive(), digest: z.string(), publicKey: z.string() });

/** `reach.audit`: what was done, and proof that the record of it has not changed. All but `list` is the operator's. */
export class Audit {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The calls and refusals of `limit` tasks, newest first. */
  async list(query: z.input<typeof auditQuery> = {}): Promise<Page<AuditEntry>> {
    const { store, scheduler } = this.#parts;
    const { task, decision, ...which } = parse(auditQuery, query, 'the query', 'invalid_request');
    const { entriesOf } = await import('../../audit/entries.js');
    const { items: rows, next } = task
      ? { items: [await findTask(scheduler, task, which.user)], next: null }
      : await taskRows(store, which);

    const entries: AuditEntry[][] = [];
    for (const { id } of rows) entries.push(entriesOf(id, await store.journals.read(id)).reverse());
    return { items: entries.flat().filter((entry) => entry.decision === (decision ?? entry.decision)), next };
  }

  /** Checks the whole record. With a `head` that was kept elsewhere, it also finds a data folder that was swapped. */
  async verify({ head }: { head?: Head } = {}): Promise<Verification> {
    const { store, checkpoints } = this.#parts;
    const kept = head && parse(headSchema, head, 'the head', 'invalid_request');
    await checkpoints.flush();
    return (await import('../../audit/verify.js')).verify(store.database, checkpoints, kept);
  }

  /** The newest checkpoint, to keep somewhere else. Absent until a task has run. */
  async head(): Promise<Head | undefined> {
    await this.#parts.checkpoints.flush();
    return this.#parts.checkpoints.signer.readHead();
  }

  /** The record as JSON Lines, a line at a time. The last is the head. */
  async *export(): AsyncGenerator<string> {
    const { store, checkpoints } = this.#parts;
    await checkpoints.flush();
    yield* (await import('../../audit/export.js')).exportLines(store.database, checkpoints);
  }

  /** Erases the tasks and threads that ended more than `days` ago, leaving signed tombstones. */
  async prune({ days = this.#parts.config.audit.retentionDays }: { days?: number } = {}): Promise<{ erased: number }> {
    const { store, checkpoints } = this.#parts;
    const { days: age } = parse(daysSchema, { days }, 'the request to prune', 'invalid_request');
    await checkpoints.flush();
    const { prune } = await import('../../audit/retention.js');
    return { erased: await prune(store.database, checkpoints, Math.round(Date.now() - age * DAY_MS)) };
  }

  /** Erases a user's tasks, artifacts, profile, memories and, unless they are `local`, workspace. Tombstones stay. */
  async erase(user: string): Promise<{ erased: number }> {
    const { store, checkpoints, scheduler, files, memory } = this.#parts;
    parse(identifier, user, 'the user', 'invalid_request');
    // A review that is under way would put memories back.
    await memory.settle();
    for (const status of ['queued', 'running', 'waiting'] as const) {
      for (const { id } of await store.tasks.list({ user, status }, Number.MAX_SAFE_INTEGER)) {
        await scheduler.cancel(id);
        await waitForTask(scheduler, id);
      }
    }
    await checkpoints.flush();
    await (await memory.open()).memories.forget({ user, all: true });
    const erased = await (await import('../../audit/erase.js')).eraseUser(store.database, checkpoints, user);
    if (user !== 'local') {
      await rm(files.workspaceOf(user), { recursive: true, force: true });
      await store.resources.forget(`file:${files.viewOf({ workspace: files.workspaceOf(user) }).workspace}`);
    }
    return { erased };
  }
}

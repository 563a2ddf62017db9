import { randomBytes } from 'node:crypto';
import type { z } from 'zod';
import type { JsonObject } from '../../base/json.js';
import { parse } from '../../config/parse.js';
import { webhookConfig } from '../../config/webhook.js';
import { digest } from '../../journal/chain.js';
import { lockTask } from '../../store/append.js';
import type { Database, Sql } from '../../store/database.js';
import { findTask } from '../../task/watch.js';
import { type Maker, Owned, type OwnedRow } from '../api/owned.js';
import type { Actor } from '../request.js';
import type { Parts } from '../wiring/parts.js';
import type { Courier, PushBody } from './courier.js';
import { type Definition, seal, type Target, unseal } from './definition.js';

/** A place that is told of tasks' events. */
export type Webhook = Target & { id: string; user: string; source: 'config' | 'api'; createdAt: number };

/** An event that a webhook has not yet taken. */
export interface Delivery {
  taskId: string;
  seq: number;
  attempts: number;
  /** When it is tried next. Null once it has been given up. */
  dueAt: number | null;
  error: string | null;
}

/** Whose a webhook is, and whose tasks it hears of. */
interface Placing extends Pick<Maker, 'keyId'> {
  id: string;
  owner: string;
  scope: string;
  source?: OwnedRow['source'];
}

const STANDING = "scope NOT LIKE 'task:%'";

/** `reach.webhooks`. They are sent while a server, or a mounted handler, runs on this store. */
export class Webhooks {
  readonly #parts: Parts;
  readonly #database: Database;
  readonly #rows: Owned<OwnedRow>;
  #courier: Courier | undefined;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
    this.#database = parts.store.database;
    this.#rows = new Owned(this.#database, 'webhook');
  }

  async list(actor: Actor = {}): Promise<Webhook[]> {
    return (await this.#rows.list(actor, STANDING)).map(webhookOf);
  }

  /** A user's webhook hears of that user's tasks, and the operator's of all. Its `secret` is given this once. */
  async create(
    request: z.input<typeof webhookConfig>,
    { user, keyId }: Maker = {},
  ): Promise<Webhook & { secret: string }> {
    const definition = { ...parse(webhookConfig, request, 'the webhook', 'invalid_request'), secret: newSecret() };
    const owner = user ?? 'local';
    this.#rows.checkRoom((await this.list({ user: owner })).length);
    const id = `hook_${randomBytes(10).toString('hex')}`;
    const scope = user === undefined ? 'all' : `user:${user}`;
    await this.#save(this.#database, { id, owner, keyId, scope }, definition);
    return { ...webhookOf(await this.#rows.get(id, {})), secret: definition.secret };
  }

  async delete(id: string, actor: Actor = {}): Promise<void> {
    await this.#rows.changeable(id, actor);
    await this.#remove(id);
  }

  /** The latest thousand events that have not got through, with the reason. */
  async undelivered(id: string, actor: Actor = {}): Promise<Delivery[]> {
    await this.#rows.get(id, actor);
    return this.#database.query(
      `SELECT task AS "taskId", deliveries.seq, attempts, due_at AS "dueAt", error
       FROM deliveries JOIN tasks ON tasks.id = task WHERE webhook = ? ORDER BY number DESC, seq DESC LIMIT 1000`,
      id,
    );
  }

  /** @internal Follows one task for a protocol. If it has settled already, that is sent at once. */
  async setPush(
    task: string,
    name: string,
    push: Pick<Definition, 'url' | 'headers' | 'push'>,
    maker: Maker,
  ): Promise<void> {
    const { owner } = await findTask(this.#parts.scheduler, task, maker.user);
    this.#rows.checkRoom((await this.pushes(task, maker)).length);
    const target = parse(webhookConfig, { url: push.url }, 'the push config', 'invalid_request');
    const id = pushId(task, name);
    await this.#database.transaction(async (sql) => {
      await lockTask(sql, task);
      const row = { id, owner: maker.user ?? owner, keyId: maker.keyId, scope: `task:${task}` };
      await this.#save(sql, row, { ...push, ...target, secret: newSecret() });
      await sql.execute(
        `INSERT INTO deliveries (webhook, task, seq, attempts, due_at) SELECT ?, task, seq, 0, at FROM events
         WHERE task = ? AND seq = (SELECT MAX(seq) FROM events WHERE task = ?)
           AND type IN ('task.finished', 'task.waiting') ON CONFLICT DO NOTHING`,
        ...[id, task, task],
      );
    });
  }

  /** @internal The `push` of each webhook that follows a task. */
  async pushes(task: string, { user }: Actor): Promise<JsonObject[]> {
    await findTask(this.#parts.scheduler, task, user);
    const text = 'SELECT * FROM webhooks WHERE scope = ? ORDER BY created_at, id';
    const rows = await this.#database.query<OwnedRow>(text, `task:${task}`);
    const own = rows.filter(({ owner }) => owner === (user ?? owner));
    return own.map(({ definition }) => unseal(definition, this.#parts.checkpoints.signer).push as JsonObject);
  }

  /** @internal */
  async deletePush(task: string, name: string, { user }: Actor): Promise<void> {
    await findTask(this.#parts.scheduler, task, user);
    await this.#remove(pushId(task, name));
  }

  /** @internal Makes the store's webhooks from the config those that it has now. */
  async configure(): Promise<void> {
    const configured = this.#parts.config.webhooks;
    for (const [id, definition] of Object.entries(configured)) {
      await this.#save(this.#database, { id, owner: 'local', scope: 'all', source: 'config' }, definition);
    }
    for (const { id } of await this.#rows.list({}, "source = 'config'")) {
      if (!Object.hasOwn(configured, id)) await this.#remove(id);
    }
  }

  /** @internal Sends what is due, and resolves when that is done. Calls may overlap, also across processes. */
  async deliverDue(pushBody: PushBody, now: number = Date.now()): Promise<void> {
    const text = 'SELECT id FROM webhooks WHERE id IN (SELECT webhook FROM deliveries WHERE due_at <= ?)';
    const due = await this.#database.query<{ id: string }>(text, now);
    if (due.length === 0) return;
    const { Courier } = await import('./courier.js');
    const courier = this.#courier ?? new Courier(this.#parts, pushBody);
    this.#courier = courier;
    await Promise.all(due.map(({ id }) => courier.serve(id, now)));
  }

  #save(sql: Sql, { id, owner, scope, keyId, source = 'api' }: Placing, definition: Definition): Promise<number> {
    const sealed = seal(definition, this.#parts.checkpoints.signer);
    return sql.execute(
      `INSERT INTO webhooks (id, owner, source, key_id, scope, events, definition, created_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE
         SET owner = excluded.owner, key_id = excluded.key_id, events = excluded.events, definition = excluded.definition`,
      ...[id, owner, source, keyId ?? null, scope, JSON.stringify(definition.events), sealed, Date.now()],
    );
  }

  #remove(id: string): Promise<void> {
    return this.#database.transaction(async (sql) => {
      await sql.execute('DELETE FROM webhooks WHERE id = ?', id);
      await sql.execute('DELETE FROM deliveries WHERE webhook = ?', id);
    });
  }
}

function webhookOf({ id, owner, source, definition, created_at }: OwnedRow): Webhook {
  const { url, events }: Target = JSON.parse(definition);
  return { id, user: owner, source, url, events, createdAt: created_at };
}

function pushId(task: string, name: string): string {
  return `push_${digest(`${task} ${name}`).slice(0, 24)}`;
}

function newSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

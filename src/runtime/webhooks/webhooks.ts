import { randomBytes } from 'node:crypto';
import type { z } from 'zod';
import type { JsonObject } from '../../base/json.js';
import { parse } from '../../config/parse.js';
import { webhookConfig } from '../../config/webhook.js';
import { digest } from '../../journal/chain.js';
import type { Delivery } from '../../store/deliveries.js';
import type { OwnedRow } from '../../store/owned.js';
import type { NewWebhook } from '../../store/webhooks.js';
import { findTask } from '../../task/watch.js';
import type { Actor, Maker } from '../request.js';
import type { Parts } from '../wiring/parts.js';
import type { Courier, PushBody } from './courier.js';
import { type Definition, seal, type Target, unseal } from './definition.js';

/** A place that is told of tasks' events. */
export type Webhook = Target & { id: string; user: string; source: 'config' | 'api'; createdAt: number };

/** `reach.webhooks`. They are sent while a server, or a mounted handler, runs on this store. */
export class Webhooks {
  readonly #parts: Parts;
  readonly #rows: Parts['store']['webhooks'];
  #courier: Courier | undefined;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
    this.#rows = parts.store.webhooks;
  }

  async list(actor: Actor = {}): Promise<Webhook[]> {
    return (await this.#rows.list(actor.user)).map(webhookOf);
  }

  /** A user's webhook hears of that user's tasks, and the operator's of all. Its `secret` is given this once. */
  async create(
    request: z.input<typeof webhookConfig>,
    { user, keyId }: Maker = {},
  ): Promise<Webhook & { secret: string }> {
    const definition = { ...parse(webhookConfig, request, 'the webhook', 'invalid_request'), secret: newSecret() };
    this.#rows.checkRoom((await this.#rows.list(user ?? 'local')).length);
    const id = `hook_${randomBytes(10).toString('hex')}`;
    await this.#rows.save(this.#rowOf(id, definition, { user, keyId }), user);
    return { ...webhookOf(await this.#rows.get(id)), secret: definition.secret };
  }

  async delete(id: string, actor: Actor = {}): Promise<void> {
    await this.#rows.changeable(id, actor.user);
    await this.#rows.delete(id);
  }

  /** The latest thousand events that have not got through, with the reason. */
  async undelivered(id: string, actor: Actor = {}): Promise<Delivery[]> {
    await this.#rows.get(id, actor.user);
    const { Deliveries } = await import('../../store/deliveries.js');
    return new Deliveries(this.#parts.store.database).list(id);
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
    const definition = { ...push, ...target, secret: newSecret() };
    const { user = owner, keyId } = maker;
    await this.#rows.follow(this.#rowOf(pushId(task, user, name), definition, { user, keyId }), task);
  }

  /** @internal The `push` of each webhook that follows a task. */
  async pushes(task: string, { user }: Actor): Promise<JsonObject[]> {
    await findTask(this.#parts.scheduler, task, user);
    const own = await this.#rows.following(task, user);
    return own.map(({ definition }) => unseal(definition, this.#parts.checkpoints.signer).push as JsonObject);
  }

  /** @internal Deletes the user's push of that name, or for the operator everyone's. */
  async deletePush(task: string, name: string, { user }: Actor): Promise<void> {
    await findTask(this.#parts.scheduler, task, user);
    for (const { id, owner } of await this.#rows.following(task, user)) {
      if (id === pushId(task, owner, name)) await this.#rows.delete(id);
    }
  }

  /** @internal Makes the store's webhooks from the config those that it has now. */
  async configure(): Promise<void> {
    const configured = this.#parts.config.webhooks;
    for (const [id, definition] of Object.entries(configured)) {
      await this.#rows.save({ ...this.#rowOf(id, definition, {}), source: 'config' });
    }
    await this.#rows.keepConfigured(configured);
  }

  /** @internal Sends what is due, and resolves when that is done. Calls may overlap, also across processes. */
  async deliverDue(pushBody: PushBody, now: number = Date.now()): Promise<void> {
    const due = await this.#rows.due(now);
    if (due.length === 0) return;
    const { Courier } = await import('./courier.js');
    const courier = this.#courier ?? new Courier(this.#parts, pushBody);
    this.#courier = courier;
    await Promise.all(due.map(({ id }) => courier.serve(id, now)));
  }

  #rowOf(id: string, definition: Definition, { user = 'local', keyId }: Maker): NewWebhook {
    const sealed = seal(definition, this.#parts.checkpoints.signer);
    return { id, owner: user, source: 'api', key_id: keyId ?? null, events: definition.events, definition: sealed };
  }
}

function webhookOf({ id, owner, source, definition, created_at }: OwnedRow): Webhook {
  const { url, events }: Target = JSON.parse(definition);
  return { id, user: owner, source, url, events, createdAt: created_at };
}

/** Several users may follow a task on a shared thread, each with names of their own. */
function pushId(task: string, user: string, name: string): string {
  return `push_${digest(JSON.stringify([task, user, name])).slice(0, 24)}`;
}

function newSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

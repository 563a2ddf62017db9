import { createHmac } from 'node:crypto';
import { messageOf } from '../../base/error.js';
import { excerpt } from '../../base/text.js';
import { firstHop } from '../../sandbox/network/request.js';
import { Deliveries, type Due } from '../../store/deliveries.js';
import { REVIEWER } from '../tasks/memory-review.js';
import type { Parts } from '../wiring/parts.js';
import { unseal } from './definition.js';

/** The pause after each failed attempt, about two days in all. After the last, the delivery is given up. */
const PAUSE_SECONDS = [5, 30, 300, 1800, 7200, 18_000, 36_000, 86_400];
const TIMEOUT_MS = 15_000;
/** A delivery whose sender died is due again after this. */
const CLAIM_MS = 2 * TIMEOUT_MS;
const AT_ONCE = 8;

/** Words the body of a protocol's push about a task. */
export type PushBody = (task: string) => Promise<unknown>;

/** Sends deliveries. Each webhook has a lane of its own, so a slow receiver holds up no other. */
export class Courier {
  readonly #parts: Parts;
  readonly #pushBody: PushBody;
  readonly #deliveries: Deliveries;
  readonly #busy = new Set<string>();

  constructor(parts: Parts, pushBody: PushBody) {
    this.#parts = parts;
    this.#pushBody = pushBody;
    this.#deliveries = new Deliveries(parts.store.database);
  }

  /** Sends all that a webhook had due at `now`, unless its lane is still busy. */
  async serve(webhook: string, now: number): Promise<void> {
    if (this.#busy.has(webhook)) return;
    this.#busy.add(webhook);
    try {
      const next = (): Promise<Due[]> => this.#deliveries.due(webhook, now, AT_ONCE);
      for (let due = await next(); due.length > 0; due = await next()) {
        await Promise.all(due.map((delivery) => this.#attempt(delivery, now)));
      }
    } finally {
      this.#busy.delete(webhook);
    }
  }

  async #attempt(due: Due, now: number): Promise<void> {
    const later = (ms: number): number => Math.max(now, Date.now()) + ms;
    if (!(await this.#deliveries.claim(due, later(CLAIM_MS)))) return;

    const error = await this.#send(due).catch((thrown) => excerpt(messageOf(thrown), 300));
    const pause = PAUSE_SECONDS[due.attempts];
    if (error === undefined) await this.#deliveries.delete(due);
    else await this.#deliveries.fail(due, error, pause === undefined ? null : later(pause * 1000));
  }

  async #send(due: Due): Promise<undefined> {
    const { url, secret, headers, push } = unseal(due.definition, this.#parts.checkpoints.signer);
    const content = push ? await this.#pushBody(due.taskId) : await this.#announcement(due);
    if (content === undefined) return;

    const body = JSON.stringify(content);
    const signed = signature(`${due.taskId}-${due.seq}`, body, secret);
    const request = { url, method: 'POST', body, maxBytes: 1_000_000, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const response = await this.#parts.network.request({
      ...request,
      headers: { 'content-type': 'application/json', ...signed, ...headers },
    });
    // Most redirects turn a POST into a GET, whose 200 would pass for a delivery.
    if (response.url !== firstHop(request).url.href) throw new Error(`It redirects to ${response.url}. Use that URL.`);
    if (response.status >= 300) throw new Error(`The receiver answered ${response.status}.`);
  }

  /** The event with its task's names, or nothing if that has been erased or is only memory's own review. */
  async #announcement({ taskId, seq }: Due): Promise<object | undefined> {
    const { tasks, journals } = this.#parts.store;
    const [task, [event]] = await Promise.all([tasks.get(taskId), journals.read(taskId, seq - 1)]);
    if (!task || !event || task.agent === REVIEWER) return undefined;
    const { type, at, ...rest } = event;
    const data = { taskId, agent: task.agent, user: task.owner, thread: task.thread ?? undefined, ...rest };
    return { type, timestamp: new Date(at).toISOString(), data };
  }
}

/** The headers of Standard Webhooks. The id is the same on every attempt. */
function signature(id: string, body: string, secret: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice('whsec_'.length), 'base64');
  const signed = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signed}` };
}

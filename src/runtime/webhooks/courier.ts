import { createHmac } from 'node:crypto';
import { messageOf } from '../../base/error.js';
import { excerpt } from '../../base/text.js';
import { firstHop } from '../../sandbox/network/request.js';
import type { Parameter } from '../../store/database.js';
import { REVIEWER } from '../tasks/memory-review.js';
import type { Parts } from '../wiring/parts.js';
import { unseal } from './definition.js';

/** The pause after each failed attempt, about two days in all. After the last, the delivery is given up. */
const PAUSE_SECONDS = [5, 30, 300, 1800, 7200, 18_000, 36_000, 86_400];
const TIMEOUT_MS = 15_000;
/** A delivery whose sender died is due again after this. */
const CLAIM_MS = 2 * TIMEOUT_MS;
const AT_ONCE = 8;
const WHERE = 'WHERE webhook = ? AND task = ? AND seq = ?';

/** Words the body of a protocol's push about a task. */
export type PushBody = (task: string) => Promise<unknown>;

interface Due {
  webhook: string;
  task: string;
  seq: number;
  attempts: number;
  definition: string;
}

/** Sends deliveries. Each webhook has a lane of its own, so a slow receiver holds up no other. */
export class Courier {
  readonly #parts: Parts;
  readonly #pushBody: PushBody;
  readonly #busy = new Set<string>();

  constructor(parts: Parts, pushBody: PushBody) {
    this.#parts = parts;
    this.#pushBody = pushBody;
  }

  /** Sends all that a webhook had due at `now`, unless its lane is still busy. */
  async serve(webhook: string, now: number): Promise<void> {
    if (this.#busy.has(webhook)) return;
    this.#busy.add(webhook);
    try {
      for (let due = await this.#due(webhook, now); due.length > 0; due = await this.#due(webhook, now)) {
        await Promise.all(due.map((delivery) => this.#attempt(delivery, now)));
      }
    } finally {
      this.#busy.delete(webhook);
    }
  }

  #due(webhook: string, now: number): Promise<Due[]> {
    return this.#parts.store.database.query(
      `SELECT webhook, task, seq, attempts, definition FROM deliveries JOIN webhooks ON webhooks.id = webhook
       WHERE webhook = ? AND due_at <= ? ORDER BY due_at LIMIT ?`,
      ...[webhook, now, AT_ONCE],
    );
  }

  async #attempt(due: Due, now: number): Promise<void> {
    const { webhook, task, seq, attempts } = due;
    const later = (ms: number): number => Math.max(now, Date.now()) + ms;
    const claim = `UPDATE deliveries SET attempts = attempts + 1, due_at = ? ${WHERE} AND attempts = ?`;
    if ((await this.#change(claim, later(CLAIM_MS), webhook, task, seq, attempts)) === 0) return;

    const error = await this.#send(due).catch((thrown) => excerpt(messageOf(thrown), 300));
    const pause = PAUSE_SECONDS[attempts];
    const dueAt = pause === undefined ? null : later(pause * 1000);
    if (error === undefined) await this.#change(`DELETE FROM deliveries ${WHERE}`, webhook, task, seq);
    else await this.#change(`UPDATE deliveries SET due_at = ?, error = ? ${WHERE}`, dueAt, error, webhook, task, seq);
  }

  async #send(due: Due): Promise<undefined> {
    const { url, secret, headers, push } = unseal(due.definition, this.#parts.checkpoints.signer);
    const content = push ? await this.#pushBody(due.task) : await this.#announcement(due);
    if (content === undefined) return;

    const body = JSON.stringify(content);
    const signed = signature(`${due.task}-${due.seq}`, body, secret);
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
  async #announcement({ task: taskId, seq }: Due): Promise<object | undefined> {
    const { tasks, journals } = this.#parts.store;
    const [task, [event]] = await Promise.all([tasks.get(taskId), journals.read(taskId, seq - 1)]);
    if (!task || !event || task.agent === REVIEWER) return undefined;
    const { type, at, ...rest } = event;
    const data = { taskId, agent: task.agent, user: task.owner, thread: task.thread ?? undefined, ...rest };
    return { type, timestamp: new Date(at).toISOString(), data };
  }

  /** Losing one of these to a power cut only means that something is sent again, so none waits for the disk. */
  #change(text: string, ...parameters: Parameter[]): Promise<number> {
    return this.#parts.store.database.transaction((sql) => sql.execute(text, ...parameters), 'process');
  }
}

/** The headers of Standard Webhooks. The id is the same on every attempt. */
function signature(id: string, body: string, secret: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice('whsec_'.length), 'base64');
  const signed = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signed}` };
}

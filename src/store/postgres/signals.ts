import { EventEmitter } from 'node:events';
import type { Statements } from './statements.js';

/** A piece of a reply that is still arriving, and where in the reply it starts. */
export interface Fragment {
  path: string;
  offset: number;
  text: string;
}

/**
 * `work`: there are jobs in the queue. `events`: a task has more of them. `status`: one of those is a turn in its life.
 * `text`: it has a fragment. `watched`: someone wants the fragments of the task whose id is the detail.
 */
export type Topic = 'work' | 'watched' | `${'events' | 'status' | 'text'} ${string}`;

const GATHER_MS = 10;
/** A notification holds under 8,000 bytes. */
const MOST_BYTES = 7900;

/**
 * Tells every node, this one too, what has just happened. Any signal may be lost, so each only hastens what polling
 * would find. They are sent apart from the commits that they tell of, which NOTIFY would make queue on one lock.
 */
export class Signals {
  readonly #heard = new EventEmitter().setMaxListeners(0);
  readonly #unsent = new Set<string>();
  #sql: Statements | undefined;
  #timer: NodeJS.Timeout | undefined;

  async attach(sql: Statements): Promise<void> {
    sql.client.on('notification', ({ payload = '[]' }) => {
      for (const [topic, detail] of JSON.parse(payload)) this.#heard.emit(topic, detail);
    });
    await sql.execute('LISTEN agent_reach');
    this.#sql = sql;
  }

  send(topic: Topic, detail?: Fragment | string): void {
    this.#unsent.add(JSON.stringify([topic, detail]));
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  /** Calls `listener` with each signal's detail, until the function that this gives is called. */
  on<Detail = void>(topic: Topic, listener: (detail: Detail) => void): () => void {
    this.#heard.on(topic, listener);
    return (): void => void this.#heard.off(topic, listener);
  }

  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const payloads = packed(this.#unsent);
    this.#unsent.clear();
    if (payloads.length === 0) return;
    const notify = "SELECT pg_notify('agent_reach', payload) FROM unnest(?::text[]) AS payload";
    await this.#sql?.execute(notify, payloads).catch(() => {});
  }
}

function packed(signals: Iterable<string>): string[] {
  const packs: string[][] = [];
  let room = 0;
  for (const signal of signals) {
    const bytes = Buffer.byteLength(signal) + 1;
    if (bytes > MOST_BYTES) continue;
    if (bytes > room) {
      packs.push([]);
      room = MOST_BYTES;
    }
    packs.at(-1)?.push(signal);
    room -= bytes;
  }
  return packs.map((pack) => `[${pack.join()}]`);
}

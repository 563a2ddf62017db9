import type { Reply } from '../../journal/message.js';
import type { Endpoint } from '../settings.js';
import type { Attempt, Wire } from '../wire/attempt.js';
import type { Connections } from '../wire/connections.js';
import { Exchange } from './exchange.js';
import { RequestWriter } from './request-writer.js';

/** The OpenAI Chat Completions protocol, which most providers and servers speak. */
export class ChatWire implements Wire {
  readonly #endpoint: Endpoint;
  readonly #connections: Connections;
  readonly #origin: string;
  readonly #path: string;
  readonly #headers: string[];
  readonly #writer: RequestWriter;

  constructor(endpoint: Endpoint, connections: Connections) {
    const { url } = endpoint;
    this.#endpoint = endpoint;
    this.#connections = connections;
    this.#origin = url.origin;
    this.#path = `${url.pathname.replace(/\/$/, '')}/chat/completions${url.search}`;
    this.#headers = headersOf(endpoint);
    this.#writer = new RequestWriter(endpoint);
  }

  async send(attempt: Attempt): Promise<Reply> {
    const pool = await this.#connections.to(this.#endpoint.url);
    const { traceparent } = attempt.request;
    const exchange = new Exchange(attempt, this.#endpoint);
    pool.dispatch(
      {
        origin: this.#origin,
        path: this.#path,
        method: 'POST',
        headers: traceparent ? [...this.#headers, 'traceparent', traceparent] : this.#headers,
        body: this.#writer.write(attempt.request, attempt.fresh),
      },
      exchange,
    );
    const reply = await exchange.reply;
    exchange.release();
    return reply;
  }
}

/** As a flat list of names and values, which undici takes fastest. */
function headersOf({ apiKey, keyHeader, headers = {} }: Endpoint): string[] {
  const all = new Map([
    ['content-type', 'application/json'],
    ['user-agent', 'agent-reach'],
  ]);
  if (apiKey) all.set(keyHeader ?? 'authorization', keyHeader ? apiKey : `Bearer ${apiKey}`);
  for (const [name, value] of Object.entries(headers)) all.set(name.toLowerCase(), value);
  return [...all].flat();
}

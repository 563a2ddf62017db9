import type { Dispatcher } from 'undici';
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
    const exchange = new Exchange(attempt, this.#endpoint);
    pool.dispatch(this.#request(attempt), exchange);
    const reply = await exchange.reply;
    exchange.release();
    return reply;
  }

  #request({ request, fresh }: Attempt): Dispatcher.DispatchOptions {
    const { json, bytes } = this.#writer.write(request, fresh);
    const headers = [...this.#headers, 'content-length', String(bytes)];
    if (request.traceparent) headers.push('traceparent', request.traceparent);
    // undici documents iterables, and its types leave them out.
    return { origin: this.#origin, path: this.#path, method: 'POST', headers, body: handedOver([json]) as never };
  }
}

/** undici keeps a copy of a plain body until the reply ends. What it takes from an iterable is freed once it is sent. */
function* handedOver(texts: string[]): Generator<string | undefined> {
  yield texts.pop();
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

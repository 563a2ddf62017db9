import type { IncomingHttpHeaders } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import type { Dispatcher } from 'undici';
import { messageOf, ReachError } from '../../base/error.js';
import { isJsonObject, parseJson } from '../../base/json.js';
import type { Reply } from '../../journal/message.js';
import { ModelFailure } from '../failure.js';
import type { Endpoint } from '../settings.js';
import type { Attempt } from '../wire/attempt.js';
import { classify, ERROR_BODY_LENGTH } from '../wire/classify.js';
import { connectionFailure } from '../wire/connections.js';
import { brokenOff } from '../wire/ending.js';
import type { Chunk } from './chunk.js';
import { ReplyBuilder } from './reply-builder.js';

const MAX_EVENT_BYTES = 16 * 2 ** 20;
/** How long a response may stay open after `[DONE]` before its connection is given up. */
const LINGER_MS = 1000;
const AT_ONCE_MS = 1000;

/** Reads one HTTP response, as undici hands it over, into a reply or a failure. */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly reply: Promise<Reply>;
  readonly #attempt: Attempt;
  readonly #endpoint: Endpoint;
  readonly #builder: ReplyBuilder;
  readonly #decoder = new StringDecoder('utf8');
  readonly #parser = createParser({ onEvent: ({ data, event }) => this.#onEvent(data, event) });
  #resolve!: (reply: Reply) => void;
  #reject!: (reason: unknown) => void;
  #controller: Dispatcher.DispatchController | undefined;
  #refusal: { status: number; headers: IncomingHttpHeaders } | undefined;
  /** The body so far, kept until an event shows that it is a stream. */
  #body: string | undefined = '';
  #bytes = 0;
  #bytesAtEvent = 0;
  #responded = false;
  #settled = false;
  #ended = false;

  constructor(attempt: Attempt, endpoint: Endpoint) {
    attempt.onStop((reason) => this.#fail(reason));
    this.#attempt = attempt;
    this.#endpoint = endpoint;
    this.#builder = new ReplyBuilder(attempt, endpoint);
    this.reply = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  /** Call once the reply is in hand. A response that ends by itself keeps its connection for the next call. */
  release(): void {
    if (!this.#ended) setTimeout(() => this.#hangUp(), LINGER_MS).unref();
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#settled) this.#hangUp();
  }

  onResponseStart(_controller: Dispatcher.DispatchController, status: number, headers: IncomingHttpHeaders): void {
    this.#responded = true;
    if (status >= 300) this.#refusal = { status, headers };
  }

  onResponseData(_controller: Dispatcher.DispatchController, bytes: Buffer): void {
    if (this.#settled) return;
    this.#attempt.heard();
    this.#bytes += bytes.length;
    try {
      this.#read(this.#decoder.write(bytes));
    } catch (error) {
      this.#fail(this.#explain(error));
    }
  }

  onResponseEnd(): void {
    this.#ended = true;
    if (this.#settled) return;
    try {
      this.#readEnd();
    } catch (error) {
      this.#fail(this.#explain(error));
    }
  }

  onResponseError(_controller: Dispatcher.DispatchController, error: Error): void {
    this.#ended = true;
    if (this.#settled) return;
    const atOnce = !this.#responded && this.#attempt.ageMs < AT_ONCE_MS;
    this.#fail(this.#refusal ? this.#refused() : connectionFailure(error, this.#endpoint, atOnce));
  }

  #read(text: string): void {
    if (this.#body !== undefined) this.#body += text;
    if (this.#refusal) {
      if (this.#bytes > ERROR_BODY_LENGTH) throw this.#refused();
      return;
    }
    // The parser looks for a byte-order mark only in undecoded text.
    this.#parser.feed(this.#body === text ? text.replace(/^\uFEFF/, '') : text);
    if (this.#bytes - this.#bytesAtEvent > MAX_EVENT_BYTES) {
      const message = `An event from ${this.#endpoint.id} passed the limit of 16 MB.`;
      throw new ModelFailure('model_reply_too_large', message);
    }
  }

  #readEnd(): void {
    if (this.#refusal) throw this.#refused();
    // The last event may lack its blank line.
    this.#parser.feed('\n\n');
    if (this.#settled) return;
    const whole = parseJson(this.#body ?? '');
    if (isJsonObject(whole)) {
      if (!whole.choices) throw classify({ body: this.#body ?? '' }, this.#endpoint);
      this.#builder.add(whole as Chunk);
    } else if (this.#body?.trimStart().startsWith('<')) {
      throw new ModelFailure('model_not_found', `${this.#endpoint.id} answered with a web page instead of a reply.`);
    }
    this.#finish(isJsonObject(whole));
  }

  #onEvent(data: string, event: string | undefined): void {
    if (this.#settled) return;
    this.#body = undefined;
    this.#bytesAtEvent = this.#bytes;
    if (event === 'error') throw classify({ body: data }, this.#endpoint);
    const text = data.trim();
    if (text === '[DONE]') {
      this.#finish(true);
    } else if (text.startsWith('{')) {
      // Skipping an event that does not parse would lose part of the reply unnoticed.
      const chunk = parseJson(text);
      if (!chunk) throw brokenOff(this.#endpoint.id);
      this.#builder.add(chunk as Chunk);
    }
  }

  #finish(done: boolean): void {
    this.#resolve(this.#builder.finish(done));
    this.#settled = true;
  }

  #refused(): ModelFailure {
    return classify({ ...this.#refusal, body: this.#body ?? '' }, this.#endpoint);
  }

  #explain(error: unknown): ReachError {
    if (error instanceof ReachError) return error;
    const message = `${this.#endpoint.id} sent something that is not a chat completion: ${messageOf(error)}`;
    return new ModelFailure('model_unavailable', message);
  }

  #fail(reason: unknown): void {
    this.#settled = true;
    this.#reject(reason);
    this.#hangUp();
  }

  #hangUp(): void {
    if (!this.#ended) this.#controller?.abort(new Error('The reply is no longer wanted.'));
  }
}

import type { IncomingHttpHeaders } from 'node:http';
import type { Dispatcher } from 'undici';
import { messageOf, ReachError } from '../../base/error.js';
import type { Reply } from '../../journal/message.js';
import { ModelFailure } from '../failure.js';
import type { Endpoint } from '../settings.js';
import type { Attempt } from '../wire/attempt.js';
import { classify, ERROR_BODY_LENGTH } from '../wire/classify.js';
import { connectionFailure } from '../wire/connections.js';
import { BodyReader } from './body-reader.js';

/** How long a response may stay open after `[DONE]` before its connection is given up. */
const LINGER_MS = 1000;
const AT_ONCE_MS = 1000;

/** A response with an error status, as far as it has arrived. */
interface Refusal {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

/** Follows one HTTP request, as undici reports on it, to a reply or a failure. */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly #attempt: Attempt;
  readonly #endpoint: Endpoint;
  readonly #outcome = Promise.withResolvers<Reply>();
  #controller: Dispatcher.DispatchController | undefined;
  /** Once the response has begun, there is one of these two. */
  #reader: BodyReader | undefined;
  #refusal: Refusal | undefined;
  #settled = false;
  #ended = false;

  constructor(attempt: Attempt, endpoint: Endpoint) {
    attempt.onStop((reason) => this.#fail(reason));
    this.#attempt = attempt;
    this.#endpoint = endpoint;
  }

  get reply(): Promise<Reply> {
    return this.#outcome.promise;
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
    if (status >= 300) this.#refusal = { status, headers, bytes: Buffer.alloc(0) };
    else this.#reader = new BodyReader(this.#attempt, this.#endpoint);
  }

  onResponseData(_controller: Dispatcher.DispatchController, bytes: Buffer): void {
    if (this.#settled) return;
    this.#attempt.heard();
    const refusal = this.#refusal;
    if (refusal) {
      refusal.bytes = Buffer.concat([refusal.bytes, bytes]);
      if (refusal.bytes.length > ERROR_BODY_LENGTH) this.#refused(refusal);
    } else {
      this.#read(bytes);
    }
  }

  onResponseEnd(): void {
    this.#ended = true;
    if (this.#settled) return;
    if (this.#refusal) this.#refused(this.#refusal);
    else this.#read();
  }

  onResponseError(_controller: Dispatcher.DispatchController, error: Error): void {
    this.#ended = true;
    if (this.#settled) return;
    if (this.#refusal) this.#refused(this.#refusal);
    else this.#fail(connectionFailure(error, this.#endpoint, !this.#reader && this.#attempt.ageMs < AT_ONCE_MS));
  }

  /** Passes on the body's next bytes or, without any, its end. */
  #read(bytes?: Buffer): void {
    try {
      const reply = bytes ? this.#reader?.read(bytes) : this.#reader?.end();
      if (!reply) return;
      this.#settled = true;
      // This has grown old while it waited, so whatever it points to would stay until a full collection.
      this.#reader = undefined;
      this.#outcome.resolve(reply);
    } catch (error) {
      const message = `${this.#endpoint.id} sent something that is not a chat completion: ${messageOf(error)}`;
      this.#fail(error instanceof ReachError ? error : new ModelFailure('model_unavailable', message));
    }
  }

  #refused({ status, headers, bytes }: Refusal): void {
    this.#fail(classify({ status, headers, body: bytes.toString() }, this.#endpoint));
  }

  #fail(reason: unknown): void {
    this.#settled = true;
    this.#outcome.reject(reason);
    this.#hangUp();
  }

  #hangUp(): void {
    if (!this.#ended) this.#controller?.abort(new Error('The reply is no longer wanted.'));
  }
}

import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { isJsonObject, parseJson } from '../../base/json.js';
import type { Reply } from '../../journal/message.js';
import { ModelFailure } from '../failure.js';
import type { Endpoint } from '../settings.js';
import type { Attempt } from '../wire/attempt.js';
import { classify } from '../wire/classify.js';
import { brokenOff } from '../wire/ending.js';
import type { Chunk } from './chunk.js';
import { ReplyBuilder } from './reply-builder.js';

const MAX_EVENT_BYTES = 16 * 2 ** 20;

/** Reads the body of a successful response: server-sent events, or one JSON value from a server that did not stream. */
export class BodyReader {
  readonly #endpoint: Endpoint;
  readonly #builder: ReplyBuilder;
  readonly #decoder = new StringDecoder('utf8');
  readonly #parser = createParser({ onEvent: ({ data, event }) => this.#onEvent(data, event) });
  /** The body so far, kept until an event shows that it is a stream. */
  #body: string | undefined = '';
  #bytesSinceEvent = 0;
  #reply: Reply | undefined;

  constructor(attempt: Attempt, endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.#builder = new ReplyBuilder(attempt, endpoint);
  }

  /** Takes the next bytes, and gives the reply once the stream has marked its end. */
  read(bytes: Buffer): Reply | undefined {
    const text = this.#decoder.write(bytes);
    this.#bytesSinceEvent += bytes.length;
    if (this.#body !== undefined) this.#body += text;
    // The parser looks for a byte-order mark only in undecoded text.
    this.#parser.feed(this.#body === text ? text.replace(/^\uFEFF/, '') : text);
    if (this.#bytesSinceEvent <= MAX_EVENT_BYTES) return this.#reply;
    throw new ModelFailure('model_reply_too_large', `An event from ${this.#endpoint.id} passed the limit of 16 MB.`);
  }

  /** The reply, now that the body has ended without that mark. */
  end(): Reply {
    // The last event may lack its blank line.
    this.#parser.feed('\n\n');
    if (this.#reply) return this.#reply;
    const body = this.#body ?? '';
    const whole = parseJson(body);
    if (isJsonObject(whole)) {
      if (!whole.choices) throw classify({ body }, this.#endpoint);
      this.#builder.add(whole as Chunk);
    } else if (body.trimStart().startsWith('<')) {
      throw new ModelFailure('model_not_found', `${this.#endpoint.id} answered with a web page instead of a reply.`);
    }
    return this.#builder.finish(isJsonObject(whole));
  }

  #onEvent(data: string, event: string | undefined): void {
    if (this.#reply) return;
    this.#body = undefined;
    this.#bytesSinceEvent = 0;
    if (event === 'error') throw classify({ body: data }, this.#endpoint);
    const text = data.trim();
    if (text === '[DONE]') {
      this.#reply = this.#builder.finish(true);
    } else if (text.startsWith('{')) {
      // Skipping an event that does not parse would lose part of the reply unnoticed.
      const chunk = parseJson(text);
      if (!chunk) throw brokenOff(this.#endpoint.id);
      this.#builder.add(chunk as Chunk);
    }
  }
}

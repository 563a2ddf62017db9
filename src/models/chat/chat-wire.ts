import type { Reply } from '../../journal/message.js';
import type { ModelFailure } from '../failure.js';
import type { Preset } from '../presets.js';
import type { Endpoint } from '../settings.js';
import { warnOnce } from '../warn.js';
import type { Attempt, Wire } from '../wire/attempt.js';
import type { Connections } from '../wire/connections.js';
import { Exchange } from './exchange.js';
import { RequestWriter } from './request-writer.js';

/** Refusals that give away a quirk. A gateway or a user's own server has no preset to tell us beforehand. */
const LESSONS: [RegExp, Preset][] = [
  [/reasoning_content.{0,60}(missing|must be passed)|missing.{0,20}reasoning_content/i, { requiresReasoning: true }],
  [/reasoning(_content)?\W.{0,40}(unsupported|not permitted)/i, { refusesReasoning: true }],
  [/missing.{0,10}thought_signature/i, { requiresSignature: true }],
  [/use .?max_completion_tokens/i, { outputCapField: 'max_completion_tokens' }],
  [/stream_options/, { refusesStreamOptions: true }],
  [/response_format|json_schema/, { enforcesSchema: false }],
  [/moonshot flavored json schema/i, { narrowSchemas: true }],
  [
    /unknown variant .image_url|image.{0,20} (not|only) supported|(not support|that support) (image|vision|multimodal)|not a multimodal model/i,
    { images: false },
  ],
];

/** The OpenAI Chat Completions protocol, which most providers and servers speak. */
export class ChatWire implements Wire {
  readonly #endpoint: Endpoint;
  readonly #connections: Connections;
  readonly #origin: string;
  readonly #path: string;
  readonly #headers: string[];
  #writer: RequestWriter;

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
    pool.dispatch(
      {
        origin: this.#origin,
        path: this.#path,
        method: 'POST',
        headers: this.#headers,
        body: this.#writer.write(attempt.request, attempt.fresh),
      },
      exchange,
    );
    const reply = await exchange.reply;
    exchange.release();
    return reply;
  }

  adapt({ message }: ModelFailure): boolean {
    const lesson = LESSONS.find(([pattern]) => pattern.test(message))?.[1];
    if (!lesson) return false;
    if (lesson.images === false) {
      if (this.#endpoint.images) return false;
      warnOnce('images_left_out', `${this.#endpoint.id} takes no images, so it is told that they were left out.`);
    }
    this.#writer = new RequestWriter({ ...this.#writer.settings, ...lesson });
    return true;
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

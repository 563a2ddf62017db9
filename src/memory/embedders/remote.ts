import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { FairSemaphore } from '../../base/fair-semaphore.js';
import { parseJson } from '../../base/json.js';
import { backoffMs, sleep } from '../../base/sleep.js';
import { excerpt } from '../../base/text.js';
import type { Endpoint } from '../../models/settings.js';
import { Connections, connectionFailure } from '../../models/wire/connections.js';
import type { Embedder } from './embedder.js';

/** DashScope takes no more in one request. */
const TEXTS_PER_REQUEST = 10;
const REQUESTS_AT_ONCE = 8;
const RETRIES = 2;
const FIRST_RETRY_MS = 500;
/** Long enough for a server such as Ollama to load its model. */
const TIMEOUT_MS = 60_000;
const REFUSED = 400;
const PLAIN_TEXT = 'hello';

interface Answer {
  status: number;
  body: string;
}

// Gemini's compatible endpoint leaves out an index of 0.
const replySchema = z.object({
  data: z.array(z.object({ index: z.int().default(0), embedding: z.array(z.number()) })),
});

/** A model behind any endpoint that speaks OpenAI's `/embeddings`. */
export class RemoteEmbedder implements Embedder {
  readonly id: string;
  readonly relatedFrom: number | undefined;
  readonly #endpoint: Endpoint;
  readonly #connections = new Connections();
  readonly #slots = new FairSemaphore(REQUESTS_AT_ONCE);

  constructor(endpoint: Endpoint, relatedFrom: number | undefined) {
    this.id = endpoint.id;
    this.relatedFrom = relatedFrom;
    this.#endpoint = endpoint;
  }

  async embed(texts: string[], signal: AbortSignal): Promise<number[][]> {
    const requests = [];
    for (let start = 0; start < texts.length; start += TEXTS_PER_REQUEST) {
      requests.push(this.#inTurn(texts.slice(start, start + TEXTS_PER_REQUEST), signal));
    }
    return (await Promise.all(requests)).flat();
  }

  close(): Promise<void> {
    return this.#connections.close();
  }

  async #inTurn(texts: string[], signal: AbortSignal): Promise<number[][]> {
    // Single texts are mostly queries, which should not wait behind a bulk of documents.
    await this.#slots.acquire(texts.length === 1 ? 'one' : 'many', signal);
    try {
      return await this.#vectorsOf(texts, signal);
    } finally {
      this.#slots.release();
    }
  }

  /** A text that the provider refuses, as its moderation may, gets a vector that is near nothing. The others go on. */
  async #vectorsOf(texts: string[], signal: AbortSignal): Promise<number[][]> {
    const answer = await this.#ask(texts, signal);
    if (answer.status !== REFUSED) return this.#vectorsIn(answer);

    // If even this is refused, the fault is in the model's name or the request's form.
    const [plain = []] = this.#vectorsIn(await this.#ask([PLAIN_TEXT], signal));
    const vectors: number[][] = [];
    for (const text of texts) {
      const alone = texts.length === 1 ? answer : await this.#ask([text], signal);
      vectors.push(...(alone.status === REFUSED ? [plain.map(() => 0)] : this.#vectorsIn(alone)));
    }
    return vectors;
  }

  async #ask(texts: string[], signal: AbortSignal): Promise<Answer> {
    for (let attempt = 0; ; attempt++) {
      const answer = await this.#post(texts, signal);
      const mayPass = answer.status === 429 || answer.status >= 500;
      if (!mayPass || attempt === RETRIES) return answer;
      await sleep(backoffMs(attempt, FIRST_RETRY_MS), signal);
    }
  }

  async #post(input: string[], signal: AbortSignal): Promise<Answer> {
    const { url, name, api, apiKey, keyHeader, headers } = this.#endpoint;
    const key = keyHeader ? { [keyHeader]: apiKey } : { authorization: `Bearer ${apiKey}` };
    const base = url.pathname.replace(/\/$/, '') + (api === 'google' ? '/openai' : '');
    try {
      const { request } = await import('undici');
      const response = await request(`${url.origin}${base}/embeddings${url.search}`, {
        dispatcher: await this.#connections.to(url),
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(apiKey && key), ...headers },
        body: JSON.stringify({ model: name, input, encoding_format: 'float' }),
        headersTimeout: TIMEOUT_MS,
        bodyTimeout: TIMEOUT_MS,
        signal,
      });
      return { status: response.statusCode, body: await response.body.text() };
    } catch (error) {
      signal.throwIfAborted();
      throw connectionFailure(error, this.#endpoint);
    }
  }

  #vectorsIn({ status, body }: Answer): number[][] {
    const { data } = replySchema.safeParse(parseJson(body)).data ?? {};
    if (status === 200 && data)
      return data.sort((left, right) => left.index - right.index).map((each) => each.embedding);
    const { apiKey, provider } = this.#endpoint;
    throw new ReachError({
      code: 'embedder_failed',
      message: `${this.id} answered ${status}: ${excerpt(apiKey ? body.replaceAll(apiKey, '[key]') : body, 300)}`,
      hint: `Check that \`embedder\` names an embedding model of "${provider}", and the key for it.`,
    });
  }
}

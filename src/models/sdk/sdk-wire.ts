import type { LanguageModelV4 } from '@ai-sdk/provider';
import { ReachError } from '../../base/error.js';
import type { Reply } from '../../journal/message.js';
import type { SdkLanguageModel } from '../config.js';
import { ModelFailure } from '../failure.js';
import type { Settings } from '../settings.js';
import type { Attempt, Wire } from '../wire/attempt.js';
import { classify } from '../wire/classify.js';
import { connectionFailure } from '../wire/connections.js';
import { CallOptions } from './call-options.js';
import { ReplyReader } from './reply-reader.js';

/** The fields of the SDK's errors that we read. Classes cannot be told apart across copies of its packages. */
interface SdkError extends Error {
  url?: string;
  statusCode?: number;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
}

/** Any AI SDK language model, as a wire. */
export class SdkWire implements Wire {
  readonly #settings: Settings;
  readonly #model: SdkLanguageModel;
  readonly #options: CallOptions;

  constructor(settings: Settings, model: SdkLanguageModel) {
    this.#settings = settings;
    this.#model = model;
    this.#options = new CallOptions(settings);
  }

  async send(attempt: Attempt): Promise<Reply> {
    const controller = new AbortController();
    try {
      // The caller is let go at once, even if the model ignores its signal.
      return await new Promise((resolve, reject) => {
        attempt.onStop(reject);
        this.#read(attempt, controller.signal).then(resolve, (error) => reject(this.#explain(error)));
      });
    } catch (error) {
      controller.abort(error);
      throw error;
    }
  }

  async #read(attempt: Attempt, abortSignal: AbortSignal): Promise<Reply> {
    const options = this.#options.for(this.#model, attempt);
    const { traceparent } = attempt.request;
    const headers = traceparent ? { traceparent } : undefined;
    const { stream } = await (this.#model as LanguageModelV4).doStream({ ...options, headers, abortSignal });
    const reader = new ReplyReader(this.#settings.id, attempt);
    for await (const part of stream) {
      abortSignal.throwIfAborted();
      attempt.heard();
      reader.add(part);
      if (reader.finished) break;
    }
    return reader.reply();
  }

  #explain(thrown: unknown): ReachError {
    const { id } = this.#settings;
    if (thrown instanceof ReachError) return thrown;
    if (!(thrown instanceof Error)) return classify({ body: JSON.stringify(thrown) ?? '' }, this.#settings);

    const { url, statusCode = 0, responseBody, responseHeaders, message, name }: SdkError = thrown;
    if (statusCode >= 300) {
      return classify({ status: statusCode, headers: responseHeaders, body: responseBody || message }, this.#settings);
    }
    const address = URL.parse(url ?? '');
    if (address) return connectionFailure(thrown, { id, url: address });
    if (name === 'AI_LoadAPIKeyError') return new ModelFailure('model_unauthorized', `${id}: ${message}`);
    if (/^AI_(Invalid(Argument|Prompt)|Unsupported)/.test(name)) {
      return new ModelFailure('model_request_invalid', `${id}: ${message}`);
    }
    return classify({ body: message }, this.#settings);
  }
}

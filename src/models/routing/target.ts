import { failureOf, ReachError } from '../../base/error.js';
import { sleep } from '../../base/sleep.js';
import type { Message, Reply } from '../../journal/message.js';
import { ModelFailure } from '../failure.js';
import type { Model, ModelRequest } from '../model.js';
import { costAt } from '../prices.js';
import type { Settings } from '../settings.js';
import { estimateInputTokens } from '../tokens.js';
import { checkReply } from '../wire/check-reply.js';
import { RemoteModel } from '../wire/remote-model.js';
import { Breaker } from './breaker.js';
import type { Limiter } from './limiter.js';
import { pauseMs, retryDelayMs, showsOutage } from './retry.js';

/** Booked against a tokens-a-minute limit for a reply with no cap, until its true size is known. */
const USUAL_OUTPUT_TOKENS = 1000;

const CALL_PROPERLY: Message = {
  role: 'user',
  text: 'Your last reply wrote a tool call as text, so nothing ran. Make it a real tool call, or answer without one.',
};

/** One call on its way through a route. */
export interface Call {
  request: ModelRequest;
  /** US dollars so far. A reply that is thrown away is still billed. */
  spent: number;
}

/** One model with its provider's queue and its own health, shared by every route that lists it. */
export class Target {
  readonly model: Model;
  readonly #settings: Settings;
  readonly #limiter: Limiter;
  readonly #breaker = new Breaker();
  #hasAnswered = false;

  constructor(model: Model, settings: Settings, limiter: Limiter) {
    this.model = model;
    this.#settings = settings;
    this.#limiter = limiter;
  }

  /** Whether this model is a good place to send a call now. */
  admits(): boolean {
    return !this.#limiter.congested && this.#breaker.admits(performance.now());
  }

  /** Calls the model, and again after a failure that may pass. It tries harder when there is no fallback. */
  async generate(call: Call, hasFallback: boolean): Promise<Reply> {
    let { request } = call;
    const retried: string[] = [];
    for (;;) {
      const startedAt = performance.now();
      try {
        return await this.#attempt(request, call);
      } catch (thrown) {
        request.signal.throwIfAborted();
        const error = thrown instanceof ReachError ? thrown : this.#unexpected(thrown);
        request.onWithdraw();
        const now = performance.now();
        const history = { retried, hasFallback, hasAnswered: this.#hasAnswered, tookMs: now - startedAt };
        const delayMs = retryDelayMs(error, history, this.#settings);
        if (showsOutage(error, delayMs)) this.#breaker.failed(now);
        if (delayMs === undefined || (hasFallback && this.#breaker.open)) throw error;

        if (error.code === 'model_call_leaked') {
          request = { ...request, messages: [...call.request.messages, CALL_PROPERLY] };
        }
        retried.push(error.code);
        request.onRetry?.(error, Math.round(delayMs));
        await sleep(delayMs, request.signal);
      }
    }
  }

  async #attempt(request: ModelRequest, call: Call): Promise<Reply> {
    const { rate } = this.#limiter;
    const booking = await this.#limiter.enter(request.user, this.#tokensToBook(request), request.signal);
    let reply: Reply;
    try {
      reply = await this.model.generate(request);
    } catch (error) {
      // Before the slot is handed on, so that the next in line is held back too.
      if (error instanceof ModelFailure && error.code === 'model_rate_limited') {
        rate.slowDown(performance.now(), pauseMs(error, this.#settings));
      }
      throw error;
    } finally {
      this.#limiter.leave();
    }
    this.#limiter.settle(booking, reply.usage.inputTokens + reply.usage.outputTokens);
    this.#breaker.succeeded();
    this.#hasAnswered = true;
    return this.#accept(reply, call);
  }

  #accept(reply: Reply, call: Call): Reply {
    const { price } = this.#settings;
    const cost = price ? costAt(price, reply.usage) : reply.usage.cost;
    call.spent += cost ?? 0;
    if (this.model instanceof RemoteModel) checkReply(reply, call.request.prompt);
    if (cost === undefined || call.spent === reply.usage.cost) return reply;
    return { ...reply, usage: { ...reply.usage, cost: call.spent } };
  }

  #tokensToBook({ prompt, messages, sampling }: ModelRequest): number {
    if (!this.#settings.tokensPerMinute) return 0;
    return estimateInputTokens(prompt, messages) + (sampling.maxOutputTokens ?? USUAL_OUTPUT_TOKENS);
  }

  #unexpected(thrown: unknown): ReachError {
    const failure = failureOf(thrown, { code: 'model_failed', hint: "Check the model's own code and settings." });
    return new ReachError({ ...failure, message: `${this.model.id} failed: ${failure.message}` }, { cause: thrown });
  }
}

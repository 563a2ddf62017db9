import { ReachError } from '../../base/error.js';
import type { Reply } from '../../journal/message.js';
import type { Model, ModelRequest } from '../model.js';
import type { Target } from './target.js';

/** Failures that the caller mends by changing the conversation. */
const FOR_THE_CALLER = new Set(['context_overflow', 'content_rejected']);

/** A first choice and its fallbacks, as one model. */
export class Route implements Model {
  readonly id: string;
  readonly #first: Target;
  readonly #targets: readonly Target[];

  constructor(first: Target, fallbacks: readonly Target[]) {
    this.id = first.model.id;
    this.#first = first;
    this.#targets = [first, ...fallbacks];
  }

  get contextWindow(): number | undefined {
    return this.#first.model.contextWindow;
  }

  async generate(request: ModelRequest): Promise<Reply> {
    const call = { request: withdrawingOnlyText(request), spent: 0 };
    const left = [...this.#targets];
    const failures: ReachError[] = [];
    for (let target = takeBest(left); target; target = takeBest(left)) {
      try {
        return await target.generate(call, left.length > 0);
      } catch (error) {
        request.signal.throwIfAborted();
        if (!(error instanceof ReachError) || FOR_THE_CALLER.has(error.code)) throw error;
        failures.push(error);
        if (left.length > 0) request.onRetry?.(error);
      }
    }
    throw summarise(failures);
  }
}

/** A model that is failing or congested is put off, never ruled out: it may be all that is left. */
function takeBest(targets: Target[]): Target | undefined {
  const index = targets.length > 1 ? targets.findIndex((target) => target.admits()) : 0;
  return targets.splice(Math.max(0, index), 1)[0];
}

/** The request, changed so that its `onWithdraw` reaches the caller only when there is text to take back. */
function withdrawingOnlyText(request: ModelRequest): ModelRequest {
  let streamed = false;
  return {
    ...request,
    onText(text: string): void {
      streamed = true;
      request.onText(text);
    },
    onWithdraw(): void {
      if (streamed) request.onWithdraw();
      streamed = false;
    },
  };
}

function summarise(failures: ReachError[]): ReachError | undefined {
  const [first] = failures;
  if (!first || failures.length === 1) return first;
  const message = `Every model failed. ${failures.map((failure, index) => `(${index + 1}) ${failure.message}`).join(' ')}`;
  return new ReachError({ code: first.code, message, hint: first.hint }, { cause: new AggregateError(failures) });
}

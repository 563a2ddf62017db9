import { failureOf, ReachError } from '../base/error.js';
import { FairSemaphore } from '../base/fair-semaphore.js';
import { backoffMs, sleep } from '../base/sleep.js';
import type { Run } from '../task/run.js';
import { Attempt, type NestedCall, THREW } from './attempt.js';
import { type Call, type Cleared, isRepeatable, otherAgent } from './call.js';
import type { Secrets } from './secrets.js';
import { type Tool, ToolFailure, toolFailure } from './tool.js';

const TIMEOUT_MS = 15_000;
const RETRIES = 3;
const FIRST_RETRY_MS = 1000;

/** What a tool gave: its data, or a failure. */
export type Outcome = { data: unknown } | ToolFailure;

/** The gate's fourth stage: runs calls within the limits, with a timeout, and again where that is safe. */
export class Executor {
  readonly #slots: FairSemaphore;
  readonly #rates = new WeakMap<Tool, FairSemaphore>();
  readonly #secrets: Secrets;

  constructor(callsInFlight: number, secrets: Secrets) {
    this.#secrets = secrets;
    this.#slots = new FairSemaphore(callsInFlight);
  }

  async execute(run: Run, call: Cleared, nested: NestedCall): Promise<Outcome> {
    const { name, retry } = call.tool;
    const retries = isRepeatable(call, call.effect) ? (retry?.times ?? RETRIES) : 0;
    for (let attempt = 0; ; attempt++) {
      const outcome = await run.within((step) => this.#attempt(step, call, nested, attempt === 0));
      // A failure after the task has stopped is most likely the abort itself, and says nothing of the outcome.
      if (outcome instanceof ToolFailure) run.signal.throwIfAborted();
      if (!(outcome instanceof ToolFailure) || outcome.status !== 'retryable' || attempt >= retries) return outcome;

      const waitMs = Math.round(backoffMs(attempt, retry?.firstMs ?? FIRST_RETRY_MS));
      run.record('tool.retried', { name, error: this.#secrets.redactJson(outcome.error), waitMs });
      await sleep(waitMs, run.signal);
    }
  }

  async #attempt(run: Run, call: Cleared, nested: NestedCall, isFirst: boolean): Promise<Outcome> {
    if (call.tool.rateLimit) await this.#awaitRate(run, call.tool, call.tool.rateLimit);
    if (!this.#slots.tryAcquire()) await this.#slots.acquire(run.task.user, run.signal);
    let holdsSlot = true;
    const releaseSlot = (): void => {
      if (holdsSlot) this.#slots.release();
      holdsSlot = false;
    };

    try {
      // The start is recorded only now, so that a crash while queueing leaves no doubt that the call did not run.
      if (isFirst) recordStart(run, call, this.#secrets);
      await run.committed();
      // A call that makes calls gives up its slot, or enough of them would starve their own children.
      return await runTool(this.#secrets.fill(call), new Attempt(run, call, nested, this.#secrets), releaseSlot);
    } finally {
      releaseSlot();
    }
  }

  /** A slot that comes back one period after it was taken makes an exact sliding window. */
  async #awaitRate(run: Run, tool: Tool, { calls, seconds }: NonNullable<Tool['rateLimit']>): Promise<void> {
    const window = this.#rates.getOrInsertComputed(tool, () => new FairSemaphore(calls));
    await window.acquire(run.task.user, run.signal);
    setTimeout(() => window.release(), seconds * 1000).unref();
  }
}

function recordStart(run: Run, call: Cleared, secrets: Secrets): void {
  const { tool, args, effect, grant, assessment, verdict, versions } = call;
  if (!run.recorded('tool.started')) run.execution.checkBudget('tool');
  const agent = otherAgent(run, grant);
  run.record('tool.started', {
    name: tool.name,
    args,
    effect,
    agent,
    url: assessment.url && secrets.redact(assessment.url),
    rule: verdict.rule,
    versions,
  });
}

/** Settles when the tool does or its time is up, whether or not the tool heeds its signal. */
function runTool(call: Call, attempt: Attempt, onNested: () => void): Promise<Outcome> {
  const { run } = attempt;
  const { promise, resolve } = Promise.withResolvers<Outcome>();
  let leftMs = call.tool.timeoutMs ?? TIMEOUT_MS;
  let since = Date.now();

  const abort = (): void => {
    timer.unref();
    attempt.abort(run.signal.reason);
  };
  const settle = (outcome: Outcome): void => {
    clearTimeout(timer);
    run.signal.removeEventListener('abort', abort);
    resolve(outcome);
  };
  const expire = (): void => {
    const failure = timedOut(call);
    settle(failure);
    attempt.abort(new ReachError(failure.error));
  };
  let timer = setTimeout(expire, leftMs);

  run.signal.addEventListener('abort', abort);
  run.activity.onNesting = (nested): void => {
    clearTimeout(timer);
    if (nested) {
      leftMs -= Date.now() - since;
      onNested();
    } else {
      since = Date.now();
      timer = setTimeout(expire, Math.max(leftMs, 1));
    }
  };
  invoke(call, attempt).then(settle);
  return promise;
}

async function invoke({ tool, input }: Call, attempt: Attempt): Promise<Outcome> {
  try {
    const returned = await tool.run(input, attempt);
    return returned instanceof ToolFailure ? returned : { data: returned };
  } catch (error) {
    if (error instanceof ToolFailure) return error;
    return toolFailure(error instanceof ReachError ? 'fatal' : 'retryable', failureOf(error, THREW));
  }
}

function timedOut(call: Call): ToolFailure {
  const message = `${call.tool.name} did not finish within ${(call.tool.timeoutMs ?? TIMEOUT_MS) / 1000} s.`;
  return isRepeatable(call, call.effect)
    ? toolFailure('retryable', { code: 'timeout', message, hint: 'Ask for less, or try another way.' })
    : toolFailure('fatal', { code: 'outcome_unknown', message, hint: 'It may have had its effect. Do not repeat it.' });
}

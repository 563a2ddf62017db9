import type { Failure } from '../../base/error.js';
import { type Json, parseJson } from '../../base/json.js';
import { untilAborted } from '../../base/until-aborted.js';
import type { ToolResult } from '../../journal/tool-result.js';
import { breach, type Limits, MB } from '../limits.js';
import type { Engine, Order, Report } from './protocol.js';

/** JavaScript for the WASM tier. Given the same results, it does the same again. */
export interface Script {
  /** The body of an async function. If it ends in an expression, it returns that. */
  code: string;
  /** What its clock shows throughout, in milliseconds since 1970. */
  now: number;
  /** A 32-bit seed for `Math.random`. */
  seed: number;
  /** Serves `tools.name(args)`. Calls may overlap, but the script gets their results in the order it made them. */
  call(name: string, args: Json): Promise<ToolResult>;
}

/** How a script ended. With neither `value` nor `failure`, it returned nothing. */
export interface ScriptResult {
  value?: Json;
  failure?: Failure;
  logs: string[];
}

const MAX_CALLS = 1000;

const TOO_MANY_CALLS = {
  code: 'sandbox_calls',
  message: `The code was stopped: it made more than ${MAX_CALLS} tool calls.`,
  hint: 'Look for an endless loop, or do less at a time.',
};

/** Runs a script to its end, and gives the engine back. Rejects only if the signal aborts or `call` rejects. */
export async function runScript(
  engine: Engine,
  script: Script,
  limits: Limits,
  signal: AbortSignal,
): Promise<ScriptResult> {
  const run = new ScriptRun(engine, script, limits);
  try {
    signal.throwIfAborted();
    return await untilAborted(run.toEnd(), signal);
  } finally {
    await run.release();
  }
}

class ScriptRun {
  readonly #engine: Engine;
  readonly #script: Script;
  readonly #limits: Limits;
  readonly #result: ScriptResult = { logs: [] };
  readonly #unstarted: { name: string; json: string }[] = [];
  readonly #unanswered: Promise<ToolResult>[] = [];
  #msLeft: number;
  #isOver = false;
  #isReusable = false;
  #released?: Promise<void>;
  #endTurn = (): void => {};

  constructor(engine: Engine, script: Script, limits: Limits) {
    this.#engine = engine;
    this.#script = script;
    this.#limits = limits;
    this.#msLeft = limits.seconds * 1000;
    engine.listener = (report): void => this.#hear(report);
  }

  async toEnd(): Promise<ScriptResult> {
    const { code, now, seed } = this.#script;
    const { outputMb, scriptMemoryMb } = this.#limits;
    const allowance = { outputMb: outputMb * MB, scriptMemoryMb: scriptMemoryMb * MB, calls: MAX_CALLS };
    await this.#turn({ type: 'start', code, now, seed, allowance });
    while (!this.#isOver) {
      const oldest = this.#unanswered.shift();
      if (oldest) await this.#deliver(await oldest);
      else this.#fail(scriptError('The script waits for a promise that nothing will settle.'));
    }
    await this.release();
    // A call that the script did not wait for still has to be finished and recorded.
    await Promise.all(this.#unanswered);
    return this.#result;
  }

  release(): Promise<void> {
    this.#isOver = true;
    this.#endTurn();
    this.#released ??= this.#engine.release(this.#isReusable);
    return this.#released;
  }

  async #deliver({ durationMs: _, ...result }: ToolResult): Promise<void> {
    const json = JSON.stringify(result);
    // It is held as bytes, as a string and parsed, all at once.
    if (json.length * 4 > this.#limits.scriptMemoryMb * MB) this.#fail(breach('scriptMemoryMb', this.#limits));
    if (!this.#isOver) await this.#turn({ type: 'result', json });
  }

  /** Lets the script compute until it is idle. Only this time counts against its limit. */
  async #turn(order: Order): Promise<void> {
    const started = performance.now();
    const timer = setTimeout(() => this.#fail(breach('seconds', this.#limits)), Math.max(this.#msLeft, 0));
    this.#isReusable = false;
    await new Promise<void>((resolve) => {
      this.#endTurn = resolve;
      this.#engine.send(order);
    });
    clearTimeout(timer);
    this.#msLeft -= performance.now() - started;
  }

  #hear(report: Report | undefined): void {
    switch (report?.type) {
      case 'call':
        this.#unstarted.push(report);
        break;
      case 'log':
        this.#result.logs.push(String(parseJson(report.text)));
        break;
      case 'return':
        this.#result.value = parseJson(report.text);
        this.#isOver = true;
        break;
      case 'throw':
        this.#result.failure = scriptError(String(parseJson(report.text)));
        this.#isOver = true;
        break;
      case 'limit':
        this.#fail(report.limit === 'calls' ? TOO_MANY_CALLS : breach(report.limit, this.#limits));
        break;
      case 'idle':
        this.#isReusable = report.reusable;
        this.#startCalls();
        this.#endTurn();
        break;
      default:
        this.#isReusable = false;
        this.#fail({ code: 'sandbox_crashed', message: 'The script engine ended.', hint: 'Try simpler code.' });
    }
  }

  /** All of a turn's calls start together, so that a task which has to wait shows all their approvals at once. */
  #startCalls(): void {
    for (const { name, json } of this.#unstarted.splice(0)) {
      const result = this.#script.call(name, parseJson(json) ?? null);
      // It is awaited in its turn, which may be after it has rejected.
      result.catch(() => {});
      this.#unanswered.push(result);
    }
  }

  #fail(failure: Failure): void {
    this.#unstarted.length = 0;
    this.#result.failure ??= failure;
    this.#isOver = true;
    this.#endTurn();
  }
}

function scriptError(message: string): Failure {
  const hint = 'Fix the code. It has plain JavaScript and `await tools.NAME({…})`, but no imports, timers or fetch.';
  return { code: 'script_error', message, hint };
}

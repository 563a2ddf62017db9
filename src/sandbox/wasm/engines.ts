import { createInterface } from 'node:readline';
import { Worker } from 'node:worker_threads';
import { ReachError } from '../../base/error.js';
import { parseJson } from '../../base/json.js';
import type { Child } from '../launcher.js';
import type { Engine, Report } from './protocol.js';

const IDLE_MS = 30_000;

/** Script engines in worker threads, which can be ended in the middle of anything. Idle ones are kept a while. */
export class Workers {
  readonly #memoryMb: number;
  readonly #idle = new Map<Engine, NodeJS.Timeout>();
  readonly #waiting: { resolve(engine: Engine): void; reject(error: unknown): void }[] = [];
  #growing?: Promise<void>;

  constructor(memoryMb: number) {
    this.#memoryMb = memoryMb;
  }

  /** An engine that is ready for a script: an idle one, or whichever comes first of a freed and a new one. */
  async take(): Promise<Engine> {
    // The one used last, so that the others can expire.
    const engine = [...this.#idle.keys()].at(-1);
    if (engine) {
      this.#forget(engine);
      return engine;
    }
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#growing ??= this.#grow();
    });
  }

  async close(): Promise<void> {
    await this.#growing;
    await Promise.all([...this.#idle.keys()].map((engine) => engine.release(false)));
  }

  /** One at a time: starting an engine takes as long as dozens of scripts, so a burst mostly needs no more. */
  async #grow(): Promise<void> {
    while (this.#waiting.length > 0) {
      await ready(this.#start()).then(
        (engine) => engine.release(true),
        (error) => this.#waiting.shift()?.reject(error),
      );
    }
    this.#growing = undefined;
  }

  #offer(engine: Engine): void {
    const waiter = this.#waiting.shift();
    if (waiter) waiter.resolve(engine);
    else this.#idle.set(engine, setTimeout(() => engine.release(false), IDLE_MS).unref());
  }

  #forget(engine: Engine): void {
    clearTimeout(this.#idle.get(engine));
    this.#idle.delete(engine);
  }

  #start(): Engine {
    const worker = new Worker(new URL('./main.js', import.meta.url), { argv: [this.#memoryMb], env: {}, execArgv: [] });
    const engine: Engine = {
      listener: () => {},
      send: (order) => worker.postMessage(order),
      release: async (reusable) => {
        this.#forget(engine);
        engine.listener = (): void => {};
        if (!reusable) {
          await worker.terminate();
          return;
        }
        // A running script has a timer that keeps the process alive; an idle engine must not.
        worker.unref();
        this.#offer(engine);
      },
    };
    worker.on('message', (report) => engine.listener(report));
    worker.on('error', () => {});
    worker.on('exit', () => {
      this.#forget(engine);
      engine.listener(undefined);
    });
    return engine;
  }
}

/** The script engine that a sandboxed program runs. */
export function engineIn(child: Child): Promise<Engine> {
  const engine: Engine = {
    listener: () => {},
    send: (order) => child.stdin.write(`${JSON.stringify(order)}\n`),
    release: async () => {
      engine.listener = (): void => {};
      child.stop();
      await child.ended;
    },
  };
  child.stderr.resume();
  createInterface({ input: child.stdout }).on('line', (line) => engine.listener(parseJson(line) as Report | undefined));
  child.ended.then(() => engine.listener(undefined));
  return ready(engine);
}

async function ready(engine: Engine): Promise<Engine> {
  const first = await new Promise<Report | undefined>((resolve) => {
    engine.listener = resolve;
  });
  if (first) return engine;
  await engine.release(false);
  throw new ReachError({
    code: 'sandbox_unavailable',
    message: 'The script engine did not start.',
    hint: 'Run `reach doctor`. In a container, the image for `node` needs Node 26 or later.',
  });
}

import type { Command } from 'commander';
import type { Runtime, RuntimeOptions } from '../index.js';
import { EXIT } from './exit.js';
import { safeJson } from './safe-text.js';
import { Screen } from './screen.js';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** How long work that ignores an interruption may keep the process alive. */
const GRACE_MS = 5000;

/** The options that every command has. */
interface GlobalOptions {
  config?: string;
  json?: boolean;
}

/** One use of a command: its options and its output. */
export class Session<Options = unknown> {
  readonly options: Options & GlobalOptions;
  readonly screen = new Screen();

  constructor(command: Command) {
    this.options = command.optsWithGlobals() as Options & GlobalOptions;
  }

  /** Whether a person is there to be asked. */
  get interactive(): boolean {
    return Boolean(process.stdin.isTTY && process.stderr.isTTY && !this.options.json);
  }

  /** Prints the command's result: `value` under `--json`, and otherwise `text`, which must already be safe. */
  print(value: unknown, text: string): void {
    this.screen.settle();
    const printed = this.options.json ? safeJson(value, 2) : text;
    if (printed !== '') process.stdout.write(printed.endsWith('\n') ? printed : `${printed}\n`);
  }

  /** A command as this user would have to type it, for a hint. */
  commandLine(words: string): string {
    const { config } = this.options;
    const inCheckout = ['start', 'reach'].includes(process.env.npm_lifecycle_event ?? '');
    const program = inCheckout && process.env.npm_package_name === 'agent-reach' ? 'npm run reach --' : 'reach';
    return `${program} ${words}${config === undefined ? '' : ` --config ${shellWord(config)}`}`;
  }

  /** Opens the runtime that the config describes. The caller closes it; most commands use `withRuntime` instead. */
  async openRuntime(overrides: RuntimeOptions = {}): Promise<Runtime> {
    const { createRuntime, loadConfig } = await import('../index.js');
    return createRuntime({
      origin: 'cli',
      project: process.cwd(),
      onProgress: (progress) => this.screen.progress(progress),
      ...(await loadConfig(this.options.config)),
      ...overrides,
    });
  }
}

/** A session with an open runtime. Ctrl-C aborts `signal` and closes the runtime, which leaves tasks resumable. */
export type RuntimeSession<Options = unknown> = Session<Options> & { reach: Runtime; signal: AbortSignal };

type Action = (this: Command) => Promise<void>;

/** Makes a commander action of `work`, which gets the command's arguments after the session. */
export function action<Options, Args extends unknown[]>(
  work: (session: Session<Options>, ...args: Args) => Promise<void>,
): Action {
  return async function (this: Command): Promise<void> {
    const session = new Session<Options>(this);
    await work(session, ...(this.processedArgs as Args)).finally(() => session.screen.settle());
  };
}

/** Like `action`, with the runtime open for as long as `work` takes. */
export function withRuntime<Options, Args extends unknown[]>(
  work: (session: RuntimeSession<Options>, ...args: Args) => Promise<void>,
  overrides?: RuntimeOptions,
): Action {
  return action(async (session: Session<Options>, ...args: Args) => {
    const reach = await session.openRuntime(overrides);
    const signal = interruption();
    // The `finally` below reports a failure to close.
    signal.addEventListener('abort', () => reach.close().catch(() => {}));
    try {
      await work(Object.assign(session, { reach, signal }), ...args);
    } catch (error) {
      if (!signal.aborted) throw error;
      process.exitCode = EXIT.interrupted;
    } finally {
      await reach.close();
    }
  });
}

/** Aborts on Ctrl-C or a request to stop. A repeat is ignored, because npm passes on a signal that we also get. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      controller.abort();
      setTimeout(() => process.exit(EXIT.interrupted), GRACE_MS).unref();
    });
  }
  return controller.signal;
}

/** Resolves when a server or a worker is told to stop. It then takes as long to drain as its config says. */
export function stopRequest(): Promise<unknown> {
  return new Promise((resolve) => {
    // The listeners stay, so that a repeat is ignored here too.
    for (const name of ['SIGINT', 'SIGTERM']) process.on(name, resolve);
  });
}

/** A word that a shell passes on unchanged. */
export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

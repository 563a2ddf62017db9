import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import { FairSemaphore } from '../base/fair-semaphore.js';
import { collect, type Exit } from './collect.js';
import type { SandboxConfig } from './config.js';
import type { Files } from './files/files.js';
import type { Visitor } from './files/view.js';
import type { Child, Launch } from './launcher.js';
import { DEFAULT_LIMITS, type Limits } from './limits.js';
import type { NetworkRules } from './network/rules.js';
import { OWN_CODE, ownCode } from './own-code.js';
import { type Program, planLaunch } from './program.js';
import { type Tier, Tiers } from './tiers.js';
import type { Engine } from './wasm/protocol.js';
import { runScript, type Script, type ScriptResult } from './wasm/script.js';

/** Whom sandboxed code runs for. A tool's context is one. */
export interface Client extends Visitor {
  user: string;
  agent?: string;
  parents?: readonly string[];
  /** Ends the code, with all that it started. */
  readonly signal: AbortSignal;
  /** The least isolation that policy accepts for this call. */
  sandbox?: Tier;
  /** How many calls the one that runs the code is nested in. */
  readonly depth?: number;
  /** Told before code that can write in the workspace starts. */
  mayWrite?(resource: string): Promise<void>;
}

/** What the sandboxes need from the runtime. */
export interface SandboxOptions {
  files: Files;
  config?: SandboxConfig;
  /** The network rules of a client's agent, or if it has none the runtime's. */
  rulesOf(client: Client): NetworkRules;
}

/** Scripts mostly wait for tools, so many more of them than programs can be under way. */
const SCRIPTS_AT_ONCE = 32;
/** What Node needs around a script engine, when that runs as a program. */
const NODE_MB = 256;

/**
 * Runs untrusted code, on the cheapest tier that is enough for it. If that tier and every higher one is missing,
 * a call throws `sandbox_unavailable`: nothing runs bare. It costs nothing until first used.
 */
export class Sandboxes {
  readonly limits: Limits;
  readonly #options: SandboxOptions;
  readonly #tiers: Tiers;
  readonly #programs: FairSemaphore;
  /** By depth: a script keeps its slot while it waits for a call, and that call may run a script too. */
  readonly #scripts = new Map<number, FairSemaphore>();
  readonly #children = new Set<Child>();

  constructor(options: SandboxOptions) {
    const { config = {}, files } = options;
    this.limits = { ...DEFAULT_LIMITS, ...config.limits };
    this.#options = options;
    this.#tiers = new Tiers(config, files, this.limits.scriptMemoryMb);
    this.#programs = new FairSemaphore(config.concurrency ?? Math.max(8, availableParallelism() * 2));
  }

  /** Runs JavaScript in QuickJS. On a raised tier, QuickJS itself runs inside that tier. */
  async evaluate(script: Script, client: Client): Promise<ScriptResult> {
    const { depth = 0 } = client;
    const slots = this.#scripts.getOrInsertComputed(depth, () => new FairSemaphore(SCRIPTS_AT_ONCE));
    await slots.acquire(client.user, client.signal);
    try {
      const engine = await this.#engineFor(client);
      return await runScript(engine, script, this.limits, client.signal);
    } finally {
      slots.release();
    }
  }

  /** Runs a program to its end. Failing or passing a limit is a result; an aborted signal rejects. */
  async run(program: Program & { stdin?: string | Uint8Array }, client: Client): Promise<Exit> {
    await this.#programs.acquire(client.user, client.signal);
    try {
      const launch = await this.#plan(program, client, this.limits);
      const exit = await collect(await this.#launch(launch, client), program.stdin, launch.limits);
      client.signal.throwIfAborted();
      return exit;
    } finally {
      this.#programs.release();
    }
  }

  /** Starts a long-lived program, such as an MCP server on stdio. It has no limit of time or output. */
  async start(program: Program, client: Client): Promise<Child> {
    return this.#launch(await this.#plan(program, client, { ...this.limits, seconds: Infinity }), client);
  }

  /** Throws `sandbox_unavailable` if no tier can run programs, so that nobody is asked to approve in vain. */
  async requirePrograms(): Promise<void> {
    await this.#tiers.launcher(undefined);
  }

  /** Tries a tier for real. Names what it runs on, or throws `sandbox_unavailable` with what to install. */
  check(tier: Tier): Promise<string> {
    return this.#tiers.check(tier);
  }

  /** Ends every program and idle engine, and waits until they are gone. */
  async close(): Promise<void> {
    for (const child of this.#children) child.stop();
    await Promise.all([this.#tiers.close(), ...[...this.#children].map((child) => child.ended)]);
  }

  async #engineFor(client: Client): Promise<Engine> {
    if ((client.sandbox ?? 'wasm') === 'wasm') return (await this.#tiers.workers()).take();
    const argv = ['node', `${OWN_CODE}/wasm/main.js`, String(this.limits.scriptMemoryMb)];
    const limits = { ...this.limits, seconds: Infinity, memoryMb: this.limits.scriptMemoryMb + NODE_MB };
    const { engineIn } = await import('./wasm/engines.js');
    return engineIn(await this.#launch({ argv, env: {}, mounts: ownCode(), folder: '/', limits }, client));
  }

  async #plan(program: Program, client: Client, limits: Limits): Promise<Launch> {
    const { files, rulesOf } = this.#options;
    const view = files.viewOf(client);
    if (program.workspace !== false) await client.mayWrite?.(`file:${view.workspace}`);
    const launch = await planLaunch(program, view, { ...limits, ...program.limits });
    if (!program.hosts?.length) return launch;
    const { withProxy } = await import('./proxy/proxy.js');
    return withProxy(launch, program.hosts, rulesOf(client));
  }

  async #launch(launch: Launch, { sandbox, signal }: Client): Promise<Child> {
    const launcher = await this.#tiers.launcher(launch.image ? 'container' : sandbox);
    signal.throwIfAborted();
    const child = await launcher.launch(launch);
    const listener = addAbortListener(signal, () => child.stop());
    this.#children.add(child);
    child.ended.then(() => {
      listener[Symbol.dispose]();
      this.#children.delete(child);
    });
    return child;
  }
}

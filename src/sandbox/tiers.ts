import { messageOf, ReachError } from '../base/error.js';
import type { SandboxConfig } from './config.js';
import type { Files } from './files/files.js';
import type { Launcher } from './launcher.js';
import type { Workers } from './wasm/engines.js';

/** The kinds of sandbox, from the cheapest to the most apart. */
export const SANDBOX_TIERS = ['wasm', 'process', 'container'] as const;

/** A kind of sandbox. */
export type Tier = (typeof SANDBOX_TIERS)[number];

/** Finds out, on first use, which tiers this machine has. */
export class Tiers {
  /** The WASM tier. */
  readonly workers: () => Promise<Workers>;
  readonly #process: () => Promise<Launcher>;
  readonly #container: () => Promise<Launcher>;
  #workers?: Workers;

  constructor(config: SandboxConfig, files: Files, scriptMb: number) {
    this.workers = remembered(async () => {
      const { Workers } = await import('./wasm/engines.js');
      this.#workers = new Workers(scriptMb);
      return this.#workers;
    });
    this.#process = remembered(async () => {
      const [{ Bubblewrap }, { findSystem }] = await Promise.all([
        import('./process/bubblewrap.js'),
        import('./process/system.js'),
      ]);
      const launcher = new Bubblewrap(findSystem(config.software ?? [], files.privateFolders()));
      await launcher.check();
      return launcher;
    });
    this.#container = remembered(async () => {
      const [{ Containers }, { findEngine }] = await Promise.all([
        import('./container/containers.js'),
        import('./container/engine.js'),
      ]);
      return new Containers(await findEngine(config.container?.engine), config.container?.images);
    });
  }

  /** The cheapest tier for programs that works and is at least `least`. */
  async launcher(least: Tier | undefined): Promise<Launcher> {
    if (least === 'container') return this.#container();
    return this.#process().catch((lower: ReachError) =>
      this.#container().catch((higher) => {
        const hint = `${lower.hint} Or install podman or Docker.`;
        throw new ReachError({ code: 'sandbox_unavailable', message: `${lower.message} ${messageOf(higher)}`, hint });
      }),
    );
  }

  async close(): Promise<void> {
    await this.#workers?.close();
  }

  async check(tier: Tier): Promise<string> {
    if (tier !== 'wasm') return (await (tier === 'process' ? this.#process() : this.#container())).check();
    const engine = await (await this.workers()).take();
    await engine.release(false);
    return 'QuickJS';
  }
}

/** Keeps a success but not a failure, so that installing what was missing needs no restart. */
function remembered<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return (): Promise<T> => {
    loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}

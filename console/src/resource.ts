import { type Signal, signal } from '@preact/signals';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { online } from './live.js';

/** Something that is loaded from the server. After a failed refresh it has both its last data and the error. */
export interface Resource<Data> {
  data?: Data;
  error?: unknown;
  reload(): Promise<void>;
}

/**
 * Loads something, and starts over when `identity` changes. When `version` changes, or the connection comes back,
 * it loads again behind the data that is being shown. To spare a busy server, it first rests `rest` times as long as
 * its last load took.
 */
export function useResource<Data>(
  load: () => Promise<Data>,
  identity: unknown[],
  version?: unknown,
  rest = 4,
): Resource<Data> {
  const loader = useMemo(() => new Loader<Data>(rest), identity);
  loader.load = load;
  useLayoutEffect(() => loader.refresh(), [loader, version, online.value]);
  useLayoutEffect(() => () => loader.stop(), [loader]);
  return { ...loader.state.value, reload: () => loader.reload() };
}

class Loader<Data> {
  readonly state: Signal<{ data?: Data; error?: unknown }> = signal({});
  load!: () => Promise<Data>;
  readonly #rest: number;
  #loads = 0;
  #busy = false;
  #stale = false;

  constructor(rest: number) {
    this.#rest = rest;
  }

  refresh(): void {
    this.#stale = true;
    if (!this.#busy) this.#catchUp();
  }

  async reload(): Promise<void> {
    const number = ++this.#loads;
    const state = await this.load().then(
      (data) => ({ data }),
      (error) => ({ data: this.state.peek().data, error }),
    );
    if (number === this.#loads) this.state.value = state;
  }

  stop(): void {
    this.#stale = false;
  }

  async #catchUp(): Promise<void> {
    this.#busy = true;
    while (this.#stale) {
      this.#stale = false;
      const started = performance.now();
      await this.reload();
      await new Promise((resolve) => setTimeout(resolve, (performance.now() - started) * this.#rest));
    }
    this.#busy = false;
  }
}

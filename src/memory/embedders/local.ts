import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Tinypool } from 'tinypool';
import { modelFile, modelFolder } from '../../models/local/hub.js';
import type { Preparing } from '../../models/local/progress.js';
import { hasLocalRuntime, localRuntime } from '../../models/local/runtime.js';
import type { Embedder } from './embedder.js';
import type { Job } from './local-worker.js';

const REPO = 'ibm-granite/granite-embedding-107m-multilingual';
const IDLE_MS = 10 * 60_000;

/**
 * The local embedding model. It runs in a process of its own, so that loading it stalls nothing, closing never waits
 * for it, and its memory is given back when it has been idle for a while.
 */
export class LocalEmbedder implements Embedder {
  readonly id = `local/${REPO}`;
  readonly relatedFrom = 0.68;
  readonly #path = join(modelFolder(REPO), 'model-q8_0.gguf');
  readonly #onProgress: Preparing['onProgress'];
  #pool: Promise<Tinypool> | undefined;

  constructor(onProgress: Preparing['onProgress']) {
    this.#onProgress = onProgress;
  }

  get ready(): boolean {
    return existsSync(this.#path);
  }

  async embed(texts: string[], signal: AbortSignal): Promise<number[][]> {
    this.#pool ??= this.#start(signal).catch((error) => {
      this.#pool = undefined;
      throw error;
    });
    const pool = await this.#pool;
    signal.throwIfAborted();
    return pool.run({ repo: REPO, path: this.#path, texts } satisfies Job);
  }

  async close(): Promise<void> {
    const pool = await this.#pool?.catch(() => undefined);
    await pool?.destroy();
  }

  async #start(signal: AbortSignal): Promise<Tinypool> {
    const preparing = { onProgress: this.#onProgress, signal };
    if (!hasLocalRuntime()) await localRuntime(preparing);
    if (!this.ready) {
      for (const name of ['tokenizer.json', 'model.safetensors']) await modelFile(REPO, name, preparing);
    }
    const { Tinypool } = await import('tinypool');
    return new Tinypool({
      filename: new URL('./local-worker.js', import.meta.url).href,
      runtime: 'child_process',
      env: process.env as Record<string, string>,
      execArgv: [],
      minThreads: 0,
      maxThreads: 1,
      idleTimeout: IDLE_MS,
    });
  }
}

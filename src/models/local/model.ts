import { failureOf, ReachError } from '../../base/error.js';
import { FairSemaphore } from '../../base/fair-semaphore.js';
import { untilAborted } from '../../base/until-aborted.js';
import type { Reply } from '../../journal/message.js';
import type { Model, ModelRequest } from '../model.js';
import type { Engine } from './engine.js';
import type { Preparing } from './progress.js';

/** Small enough for a laptop without a graphics card, trained to call tools, and at home in Chinese and English. */
const DEFAULT_MODEL = 'Qwen/Qwen3-1.7B-GGUF';

/** For a hub that refuses the default. It is a larger download, and weaker in Chinese. */
const SECOND_CHOICE = 'ibm-granite/granite-3.3-2b-instruct';

const CONTEXT_WINDOW = 8192;

/** A model's weights take gigabytes, so every runtime in the process shares one copy and takes turns on it. */
interface Shared {
  turns: FairSemaphore;
  engine?: Engine;
}

const shared = new Map<string, Shared>();

/**
 * A model that runs inside this process. `name` is what follows `local/` in a model's id: a Hugging Face repository,
 * perhaps with `:` and part of a file's name. Nothing is installed, downloaded or loaded before the first call.
 */
export function localModel(name: string = DEFAULT_MODEL, { onProgress }: Pick<Preparing, 'onProgress'> = {}): Model {
  const id = `local/${name}`;
  const state = shared.getOrInsertComputed(name, () => ({ turns: new FairSemaphore(1) }));

  async function takeTurn(request: ModelRequest): Promise<Reply> {
    await state.turns.acquire(request.user, request.signal);
    try {
      state.engine ??= await load(name, { onProgress, signal: request.signal });
      const { writeReply } = await import('./reply.js');
      return { model: id, ...(await writeReply(state.engine, request)) };
    } catch (error) {
      if (error instanceof ReachError) throw error;
      const otherwise = { code: 'local_runtime_failed', hint: 'Run `reach doctor`, or choose another model.' };
      throw new ReachError(failureOf(error, otherwise), { cause: error });
    } finally {
      state.turns.release();
    }
  }

  // llama.cpp cannot stop within a batch, so the caller is let go at once and the work stops at its next check.
  return { id, contextWindow: CONTEXT_WINDOW, generate: (request) => untilAborted(takeTurn(request), request.signal) };
}

/** What the model with this id still has to fetch before it can answer, which is nothing unless it is a local one. */
export async function missingLocally(id: string): Promise<string[]> {
  if (!id.startsWith('local/')) return [];
  const name = id.slice('local/'.length);
  const { hasLocalRuntime } = await import('./runtime.js');
  const { cachedWeights } = await import('./weights.js');
  const missing = hasLocalRuntime() ? [] : ['the local runtime'];
  return (await cachedWeights(name)) ? missing : [...missing, `the weights of ${name}`];
}

async function load(name: string, options: Preparing): Promise<Engine> {
  const { localRuntime } = await import('./runtime.js');
  const { weightsFile } = await import('./weights.js');
  const { Engine } = await import('./engine.js');
  // The runtime comes first: it is the smaller download, and the one that a machine may be unable to run.
  const runtime = await localRuntime(options);
  const path = await weightsFile(name, options).catch((error) => {
    if (name !== DEFAULT_MODEL || error?.code !== 'local_model_unavailable') throw error;
    const hint = `Try the model local/${SECOND_CHOICE} (with --model), another HF_ENDPOINT, or a provider's key.`;
    throw new ReachError({ code: error.code, message: error.message, hint });
  });
  return Engine.load(runtime, path, CONTEXT_WINDOW);
}

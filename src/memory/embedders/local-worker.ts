import { existsSync } from 'node:fs';
import type { LlamaEmbeddingContext, Token } from 'node-llama-cpp';
import { localRuntime } from '../../models/local/runtime.js';

/** What the embedding process is asked. */
export interface Job {
  repo: string;
  /** The model's GGUF file, which is made if it is not there. */
  path: string;
  texts: string[];
}

/** With this model's vocabulary, llama.cpp takes a megabyte of memory for each token that it reads. */
const MOST_TOKENS = 256;

let context: LlamaEmbeddingContext | undefined;

/** Embeds texts. Jobs come one at a time. */
export default async function embed(job: Job): Promise<(readonly number[])[]> {
  context ??= await load(job);
  const { model } = context;
  const vectors = [];
  for (const text of job.texts) {
    // node-llama-cpp leaves out the start token for this kind of tokenizer, and it is the one whose vector is taken.
    const tokens = [model.tokens.bos as Token, ...model.tokenize(text).slice(0, MOST_TOKENS - 2)];
    vectors.push((await context.getEmbeddingFor(tokens)).vector);
  }
  return vectors;
}

async function load({ repo, path }: Job): Promise<LlamaEmbeddingContext> {
  if (!existsSync(path)) await (await import('./granite.js')).convertGranite(repo, path);
  const { llama } = await localRuntime();
  const model = await llama.loadModel({ modelPath: path });
  return model.createEmbeddingContext({ contextSize: 2 * MOST_TOKENS, batchSize: MOST_TOKENS });
}

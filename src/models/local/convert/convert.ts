import { type FileHandle, open, rm } from 'node:fs/promises';
import { openPart, publishPart, writeAt } from '../cache.js';
import { modelFile } from '../hub.js';
import type { Preparing } from '../progress.js';
import { encodeHeader, encodeTensor, type GgufTensor, type GgufValue } from './gguf.js';
import { listTensors, readWeights } from './safetensors.js';

/** What is particular to one family of models in a conversion. */
export interface Recipe {
  metadata: Record<string, GgufValue>;
  /** The name and shape that llama.cpp expects for one of the original tensors, or nothing to leave it out. */
  place(original: { name: string; shape: number[] }): GgufTensor | undefined;
  /** The weights to store for a tensor that `place` gave, from the original ones. */
  adjust(tensor: GgufTensor, weights: Float32Array): Float32Array;
}

/** Downloads a repository's `model.safetensors`, writes it to `path` as a GGUF file, and deletes the download. */
export async function convert(repo: string, path: string, recipe: Recipe, options: Preparing): Promise<void> {
  const original = await modelFile(repo, 'model.safetensors', options);
  const part = `${path}.part`;
  const source = await open(original);
  try {
    const target = await openPart(part);
    await copy(source, target, recipe, (done, total) => {
      options.signal?.throwIfAborted();
      options.onProgress?.({ label: `Converting ${repo} to GGUF`, bytes: { done, total } });
    }).finally(() => target.close());
  } finally {
    await source.close();
  }
  await publishPart(part, path);
  await rm(original, { force: true });
}

async function copy(
  source: FileHandle,
  target: FileHandle,
  recipe: Recipe,
  onBytes: (done: number, total: number) => void,
): Promise<void> {
  const pairs = (await listTensors(source)).flatMap((original) => {
    const tensor = recipe.place(original);
    return tensor ? [{ original, tensor }] : [];
  });
  const total = pairs.reduce((sum, { original }) => sum + original.size, 0);
  const tensors = pairs.map(({ tensor }) => tensor);
  const header = encodeHeader(recipe.metadata, tensors);
  await writeAt(target, header, 0);

  let position = header.length;
  let done = 0;
  for (const { original, tensor } of pairs) {
    const bytes = encodeTensor(tensor, recipe.adjust(tensor, await readWeights(source, original)));
    await writeAt(target, bytes, position);
    position += bytes.length;
    done += original.size;
    onBytes(done, total);
  }
}

import { type FileHandle, rm } from 'node:fs/promises';
import { openPart, publishPart, writeAt } from '../cache.js';
import { listModelFiles, modelFile } from '../hub.js';
import type { Preparing } from '../progress.js';
import { encodeHeader, encodeTensor, type GgufTensor, type GgufValue } from './gguf.js';
import { isOriginalWeights, listTensors, readWeights, type StoredTensor } from './safetensors.js';

/** What is particular to one family of models in a conversion. */
export interface Recipe {
  metadata: Record<string, GgufValue>;
  /** The name and shape that llama.cpp expects for one of the original tensors, or nothing to leave it out. */
  place(original: { name: string; shape: number[] }): GgufTensor | undefined;
  /** The weights to store for a tensor that `place` gave, from the original ones. */
  adjust(tensor: GgufTensor, weights: Float32Array): Float32Array;
}

/** Downloads a repository's safetensors, writes them to `path` as one GGUF file, and deletes the downloads. */
export async function convert(repo: string, path: string, recipe: Recipe, options: Preparing): Promise<void> {
  const names = (await listModelFiles(repo, options.signal)).map((file) => file.path).filter(isOriginalWeights);
  const downloads: string[] = [];
  for (const name of names) downloads.push(await modelFile(repo, name, options));
  const originals = (await Promise.all(downloads.map(listTensors))).flat();

  const part = `${path}.part`;
  const target = await openPart(part);
  await copy(originals, target, recipe, (done, total) => {
    options.signal?.throwIfAborted();
    options.onProgress?.({ label: `Converting ${repo} to GGUF`, bytes: { done, total } });
  }).finally(() => target.close());
  await publishPart(part, path);
  for (const download of downloads) await rm(download, { force: true });
}

async function copy(
  originals: StoredTensor[],
  target: FileHandle,
  recipe: Recipe,
  onBytes: (done: number, total: number) => void,
): Promise<void> {
  const pairs = originals.flatMap((original) => {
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
    const bytes = encodeTensor(tensor, recipe.adjust(tensor, await readWeights(original)));
    await writeAt(target, bytes, position);
    position += bytes.length;
    done += original.size;
    onBytes(done, total);
  }
}

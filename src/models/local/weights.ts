import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ReachError } from '../../base/error.js';
import { isOriginalWeights } from './convert/safetensors.js';
import { listModelFiles, modelFile, modelFolder } from './hub.js';
import type { Preparing } from './progress.js';

/** `owner/repository`, then perhaps `:` and part of a file's name, such as `Q8_0`. */
const NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?::([\w.-]+))?$/;

/** Best first: near the quality of the original at the smallest size. */
const PREFERRED = ['q4_k_m', 'q8_0', ''];

/** The path of a model's GGUF file. The hub is asked only if the file is not on this machine yet. */
export async function weightsFile(name: string, options: Preparing = {}): Promise<string> {
  const present = await cachedWeights(name);
  if (present) return present;

  const { repo, variant } = parseName(name);
  const offered = (await listModelFiles(repo, options.signal)).map((file) => file.path);
  const chosen = choose(offered, variant);
  if (chosen) return modelFile(repo, chosen, options);
  if (variant || !offered.some(isOriginalWeights)) throw noWeights(name, offered);

  const { convertChatModel } = await import('./convert/chat-model.js');
  const path = join(modelFolder(repo), 'model-q8_0.gguf');
  await convertChatModel(repo, path, options);
  return path;
}

/** The path of a model's GGUF file, if it is on this machine. */
export async function cachedWeights(name: string): Promise<string | undefined> {
  const { repo, variant } = parseName(name);
  const file = choose(await readdir(modelFolder(repo)).catch(() => []), variant);
  return file && join(modelFolder(repo), file);
}

function parseName(name: string): { repo: string; variant: string | undefined } {
  const [, repo, variant] = NAME.exec(name) ?? [];
  if (repo) return { repo, variant };
  const hint = 'Name a Hugging Face repository, as in local/Qwen/Qwen3-4B-GGUF or local/Qwen/Qwen3-4B-GGUF:Q8_0.';
  throw new ReachError({ code: 'local_model_unsupported', message: `"local/${name}" is not a model's name.`, hint });
}

function choose(names: string[], variant: string | undefined): string | undefined {
  const candidates = names.filter(isWholeModel);
  return (variant ? [variant.toLowerCase()] : PREFERRED)
    .map((wanted) => candidates.find((name) => name.toLowerCase().includes(wanted)))
    .find(Boolean);
}

/** Not one piece of a split model, and not the add-on that lets a model see images. */
function isWholeModel(name: string): boolean {
  return /^[\w.-]+\.gguf$/.test(name) && !/-\d+-of-\d+\.gguf$|mmproj/.test(name);
}

function noWeights(name: string, offered: string[]): ReachError {
  const files = offered.filter(isWholeModel).join(', ');
  return new ReachError({
    code: 'local_model_unsupported',
    message: `There is no single GGUF file for ${name}.`,
    hint: files
      ? `After the colon, put part of one of these names: ${files}.`
      : 'Name a repository that holds GGUF files.',
  });
}

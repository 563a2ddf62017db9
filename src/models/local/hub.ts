import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { type FileHandle, rm } from 'node:fs/promises';
import type { Dispatcher, Response } from 'undici';
import { messageOf, ReachError } from '../../base/error.js';
import { cachePath, openPart, publishPart, writeAt } from './cache.js';
import type { Preparing } from './progress.js';

/** A file in a Hugging Face repository. */
export interface HubFile {
  path: string;
  size: number;
  /** Git's hash of a small file, or of a large file's pointer. */
  oid: string;
  /** The SHA-256 of a large file. */
  lfs?: { oid: string };
}

const MIRROR_HINT =
  'If huggingface.co is blocked where you are, set HF_ENDPOINT to a mirror such as https://hf-mirror.com.';

let dispatcher: Dispatcher | undefined;

/** Where the files of a repository are kept. */
export function modelFolder(repo: string): string {
  return cachePath('models', repo);
}

/** The files of a repository, from the hub. */
export async function listModelFiles(repo: string, signal?: AbortSignal): Promise<HubFile[]> {
  return explained(repo, signal, async () => {
    const response = await request(repo, `api/models/${repo}/tree/main?recursive=true`, {}, signal);
    const entries = (await response.json()) as (HubFile & { type: string })[];
    return entries.filter((entry) => entry.type === 'file');
  });
}

/** The path of a repository's file on this machine. The first call downloads it, carrying on from any earlier attempt. */
export async function modelFile(repo: string, name: string, options: Preparing = {}): Promise<string> {
  const path = cachePath('models', repo, name);
  if (existsSync(path)) return path;

  const entry = (await listModelFiles(repo, options.signal)).find((file) => file.path === name);
  if (!entry) throw unavailable(`The repository ${repo} has no file named ${name}.`);
  // Named by content, so that half of an older version is never continued with a newer one.
  const part = `${path}.${encodeURIComponent(entry.oid.slice(0, 12))}.part`;
  await explained(repo, options.signal, async () => {
    const file = await openPart(part);
    const intact = await download(repo, entry, file, options).finally(() => file.close());
    if (intact) return publishPart(part, path);
    await rm(part, { force: true });
    throw new Error(`${name} does not match its checksum`);
  });
  return path;
}

/** Fetches what the file still lacks, and tells whether the whole is what the hub listed. */
async function download(repo: string, entry: HubFile, file: FileHandle, options: Preparing): Promise<boolean> {
  const label = `Downloading ${repo}/${entry.path}`;
  let done = (await file.stat()).size;
  if (done < entry.size) {
    const headers = done > 0 ? { range: `bytes=${done}-` } : undefined;
    const response = await request(repo, `${repo}/resolve/main/${entry.path}`, headers, options.signal);
    if (response.status !== 206) done = 0;
    for await (const chunk of response.body ?? []) {
      await writeAt(file, chunk, done);
      done += chunk.length;
      options.onProgress?.({ label, bytes: { done, total: entry.size } });
    }
    if (done < entry.size) throw new Error('the connection closed early');
  }

  const hash = entry.lfs ? createHash('sha256') : createHash('sha1').update(`blob ${entry.size}\0`);
  for await (const chunk of file.createReadStream({ start: 0, highWaterMark: 1 << 22 })) hash.update(chunk);
  return hash.digest('hex') === (entry.lfs ?? entry).oid;
}

async function request(
  repo: string,
  path: string,
  headers: Record<string, string> | undefined,
  signal: AbortSignal | undefined,
): Promise<Response> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const { HF_TOKEN } = process.env;
  dispatcher ??= new EnvHttpProxyAgent();
  const response = await fetch(`${endpoint()}/${path}`, {
    headers: { ...headers, ...(HF_TOKEN && { authorization: `Bearer ${HF_TOKEN}` }) },
    dispatcher,
    signal,
  });
  if (response.ok) return response;

  await response.body?.cancel();
  if (![401, 403, 404].includes(response.status)) throw new Error(`HTTP ${response.status}`);
  throw unavailable(`${endpoint()} does not give out ${repo} (HTTP ${response.status}).`);
}

function endpoint(): string {
  return (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

function unavailable(message: string): ReachError {
  const hint = `Check the name, and set HF_TOKEN if the repository is private or gated. ${MIRROR_HINT}`;
  return new ReachError({ code: 'local_model_unavailable', message, hint });
}

/** Runs `work`, turning a failure of the network or the disk into one message. */
async function explained<T>(repo: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof ReachError) throw error;
    const { cause, syscall } = error as NodeJS.ErrnoException;
    // `fetch` wraps its failures, so an error with a system call of its own comes from the disk.
    const hint = syscall
      ? `Make room in ${cachePath()}, or set REACH_CACHE to a folder that you can write to.`
      : `Try again: the download carries on where it stopped. ${MIRROR_HINT}`;
    const message = `Could not download ${repo} from ${endpoint()}: ${messageOf(cause ?? error)}.`;
    throw new ReachError({ code: 'local_download_failed', message, hint }, { cause: error });
  }
}

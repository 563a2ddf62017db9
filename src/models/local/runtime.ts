import { exec } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import type { Llama } from 'node-llama-cpp';
import { messageOf, ReachError } from '../../base/error.js';
import { excerpt } from '../../base/text.js';
import { cachePath } from './cache.js';
import type { Preparing } from './progress.js';

const PACKAGE = 'node-llama-cpp';
const VERSION = '3.22.3';

type Library = typeof import('node-llama-cpp');

/** node-llama-cpp, and the one instance of llama.cpp that this process uses. */
export interface LocalRuntime {
  library: Library;
  llama: Llama;
}

let started: Promise<LocalRuntime> | undefined;

/** Whether local models can run without installing anything first. Loads nothing. */
export function hasLocalRuntime(): boolean {
  return findEntry() !== undefined;
}

/**
 * Loads the local runtime. A missing one is installed into the cache, but never silently: without an `onProgress`
 * to say so through, this rejects with the command that installs it.
 */
export async function localRuntime(options: Preparing = {}): Promise<LocalRuntime> {
  const entry = findEntry() ?? (await install(options));
  started ??= start(entry);
  return started;
}

/** A copy that the project installed comes before the one in the cache. */
function findEntry(): string | undefined {
  try {
    return createRequire(import.meta.url).resolve(PACKAGE);
  } catch {
    return existsSync(installFolder()) ? entryIn(installFolder()) : undefined;
  }
}

function installFolder(): string {
  return cachePath(`${PACKAGE}-${VERSION}-${process.platform}-${process.arch}`);
}

function entryIn(folder: string): string {
  return join(folder, 'node_modules', PACKAGE, 'dist', 'index.js');
}

async function start(entry: string): Promise<LocalRuntime> {
  try {
    const library: Library = await import(pathToFileURL(entry).href);
    const logLevel = library.LlamaLogLevel.disabled;
    const llama = await library.getLlama({ build: 'never', progressLogs: false, logLevel });
    llama.maxThreads = Number(process.env.REACH_LOCAL_THREADS) || defaultThreads(llama);
    return { library, llama };
  } catch (error) {
    const message = `The local runtime cannot start on this machine: ${excerpt(messageOf(error), 300)}`;
    const hint = 'Use a hosted model, or serve one with Ollama or llama-server and add it under `providers`.';
    throw new ReachError({ code: 'local_runtime_failed', message, hint }, { cause: error });
  }
}

/** The threads spin while they wait for each other, so one that finds no free core slows all down fiftyfold. */
function defaultThreads(llama: Llama): number {
  return Math.max(1, Math.min(llama.cpuMathCores, availableParallelism() - 1));
}

async function install({ onProgress, signal }: Preparing): Promise<string> {
  const hint = `Run \`npm install --save-exact ${PACKAGE}@${VERSION}\` in your project, or use a hosted model.`;
  if (!onProgress) {
    const message = `A local model needs ${PACKAGE}, which is not installed.`;
    throw new ReachError({ code: 'local_runtime_missing', message, hint });
  }

  onProgress({ label: `Installing the local runtime (${PACKAGE} ${VERSION}) from npm into ${cachePath()}, once` });
  try {
    await installInto(installFolder(), signal);
  } catch (error) {
    signal?.throwIfAborted();
    const message = `Could not install the local runtime: ${excerpt(messageOf(error), 400)}`;
    // Another process may have finished the same installation first.
    if (!hasLocalRuntime()) throw new ReachError({ code: 'local_runtime_missing', message, hint }, { cause: error });
  }
  return entryIn(installFolder());
}

async function installInto(folder: string, signal: AbortSignal | undefined): Promise<void> {
  await mkdir(cachePath(), { recursive: true });
  const staging = await mkdtemp(`${folder}.part-`);
  try {
    const builds = (await usefulBuilds()).map((build) => [`@${PACKAGE}/${build}`, VERSION]);
    const dependencies = { [PACKAGE]: VERSION, ...Object.fromEntries(builds) };
    await writeFile(join(staging, 'package.json'), JSON.stringify({ private: true, dependencies }));
    // The optional packages are the builds for every other kind of hardware, and the script may compile llama.cpp.
    const command = 'npm install --prefix . --omit=optional --ignore-scripts --no-audit --loglevel=error';
    await promisify(exec)(command, { cwd: staging, signal });
    await rename(staging, folder);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** The prebuilt llama.cpp for this processor, and the 540 MB for CUDA only where an NVIDIA driver answers. */
async function usefulBuilds(): Promise<string[]> {
  const { platform, arch } = process;
  if (platform === 'darwin') return [arch === 'arm64' ? 'mac-arm64-metal' : 'mac-x64'];
  const base = `${platform === 'win32' ? 'win' : platform}-${arch === 'arm' ? 'armv7l' : arch}`;
  const hasNvidia = await promisify(exec)('nvidia-smi -L').then(Boolean, () => false);
  return hasNvidia && arch === 'x64' ? [base, `${base}-cuda`, `${base}-cuda-ext`] : [base];
}

import { constants } from 'node:fs';
import { type FileHandle, mkdir, open, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** A path in the folder that holds the local runtime and models for all of this user's projects. */
export function cachePath(...names: string[]): string {
  const { REACH_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(REACH_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'agent-reach'), ...names);
}

/**
 * Opens an unfinished file, keeping what it holds. Processes that make the same file at once need no lock:
 * each writes the same bytes at the same positions.
 */
export async function openPart(part: string): Promise<FileHandle> {
  await mkdir(dirname(part), { recursive: true });
  return open(part, constants.O_CREAT | constants.O_RDWR);
}

/** Gives a finished file its real name, unless another process just has. */
export async function publishPart(part: string, path: string): Promise<void> {
  await rename(part, path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
}

/** Writes all of `bytes` at a position. A single write may stop short, as when the disk is nearly full. */
export async function writeAt(file: FileHandle, bytes: Uint8Array, position: number): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    const { bytesWritten } = await file.write(bytes, done, bytes.length - done, position + done);
    done += bytesWritten;
  }
}

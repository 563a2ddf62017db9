import { randomUUID } from 'node:crypto';
import { closeSync, constants, existsSync, fstatSync, openSync, readFile, readFileSync, readlinkSync } from 'node:fs';
import { lstat, mkdir, open, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { ReachError } from '../../base/error.js';
import { fileError } from './file-error.js';
import { codeOf } from './paths.js';
import type { Place } from './view.js';

const MAX_FILE_BYTES = 100_000_000;
/** Up to this size, reading a file at once takes less than handing the read to another thread. */
const SMALL_FILE_BYTES = 256_000;

/**
 * Runs `work` with a path that stays on `folder` whatever is renamed meanwhile. Sandboxed code may be running in
 * the workspace, and could otherwise swap a folder for a link between the check and the use. Only Linux can do it.
 */
export async function inFolder<T>(folder: string, work: (held: string) => Promise<T>): Promise<T> {
  if (process.platform !== 'linux') return work(folder);
  const descriptor = openSync(folder, constants.O_RDONLY | constants.O_DIRECTORY);
  try {
    const held = `/proc/self/fd/${descriptor}`;
    if (readlinkSync(held) !== folder) throw Object.assign(new Error('The folder has moved'), { code: 'ELOOP' });
    return await work(held);
  } finally {
    closeSync(descriptor);
  }
}

/** Runs `work` on a place whose folder is held, and words any system error for a model. */
export async function atPlace<T>(place: Place, work: (held: string) => Promise<T>): Promise<T> {
  try {
    return await inFolder(dirname(place.path), (folder) => work(join(folder, basename(place.path))));
  } catch (error) {
    throw fileError(error, place.name);
  }
}

/** Runs `work` on an ordinary file, open for reading. A pipe or device, which could block for ever, is refused. */
export function withFile<T>(place: Place, work: (read: () => Promise<Buffer>, size: number) => Promise<T>): Promise<T> {
  return atPlace(place, async (path) => {
    const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = fstatSync(file);
      if (!stats.isFile()) throw fileError({ code: 'EISDIR' }, place.name);
      const read = async (): Promise<Buffer> =>
        stats.size <= SMALL_FILE_BYTES ? readFileSync(file) : promisify(readFile)(file);
      return await work(read, stats.size);
    } finally {
      closeSync(file);
    }
  });
}

/** The whole of a file, up to `MAX_FILE_BYTES`. */
export function readBytes(place: Place): Promise<Buffer> {
  return withFile(place, async (read, size) => {
    if (size <= MAX_FILE_BYTES) return read();
    throw new ReachError({
      code: 'file_too_large',
      message: `"${place.name}" has ${size} bytes, and the file tools take at most ${MAX_FILE_BYTES}.`,
      hint: 'Work on it with run_command or run_python.',
    });
  });
}

/** Makes the folders that lead to a place. */
export async function makeFoldersFor(place: Place): Promise<void> {
  const folder = dirname(place.path);
  if (existsSync(folder)) return;
  const parent = { ...place, path: folder };
  await makeFoldersFor(parent);
  await atPlace(parent, async (path) => {
    await mkdir(path).catch((error) => {
      if (codeOf(error) !== 'EEXIST') throw error;
    });
  });
}

/** Writes a file whole or not at all, even across a power cut. A file that it replaces keeps its mode and owner. */
export async function writeAtomically(place: Place, content: string | Uint8Array, mode?: number): Promise<void> {
  await makeFoldersFor(place);
  await atPlace(place, async (path) => {
    const old = await lstat(path).catch(() => undefined);
    if (place.name === '.' || old?.isDirectory()) throw fileError({ code: 'EISDIR' }, place.name);
    const draft = join(dirname(path), `.${randomUUID()}.tmp`);
    const file = await open(draft, 'wx');
    try {
      if (mode !== undefined) await file.chmod(mode);
      if (old?.isFile()) {
        await file.chmod(mode ?? old.mode & 0o777);
        // Only root may give a file away; anyone else becomes its owner, as with any editor.
        await file.chown(old.uid, old.gid).catch(() => {});
      }
      await file.writeFile(content);
      await file.datasync();
      await file.close();
      await rename(draft, path);
    } catch (error) {
      await file.close();
      await rm(draft, { force: true });
      throw error;
    }
  });
}

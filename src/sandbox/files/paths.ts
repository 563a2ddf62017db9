import { lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

/** Where Linux gives up, too. */
const MAX_LINKS = 40;

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Whether `path` is `folder` or lies under it. Both are absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Where an absolute path leads once every link is followed, even if nothing is there yet. */
export function followLinks(path: string, links = { left: MAX_LINKS }): string {
  if (dirname(path) === path) return realpathSync.native(path);
  try {
    // Every call of a file tool resolves paths that are not there, and a look costs far less than an error.
    if (statSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
  const folder = followLinks(dirname(path), links);
  const entry = join(folder, basename(path));
  if (!lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink()) return entry;
  if (links.left-- === 0) throw Object.assign(new Error('Too many links'), { code: 'ELOOP' });
  return followLinks(resolve(folder, readlinkSync(entry)), links);
}

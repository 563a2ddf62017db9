import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { ReachError } from '../../base/error.js';
import { head } from '../../base/text.js';
import type { ToolContext } from '../../gate/tool.js';
import { atPlace, makeFoldersFor, withFile } from '../../sandbox/files/disk.js';
import type { FileView, Place } from '../../sandbox/files/view.js';

/** The file that a call made. It is stored in the journal for `undo`, so its shape must last. */
export type SavedPage = { path: string; bytes: number; sha256: string };

/** Sixty Chinese characters take 180 of the 255 bytes that file systems allow. */
const MAX_NAME_LENGTH = 60;
const DEVICE_NAME = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

const NOT_APPROVED = {
  code: 'path_changed',
  message: 'The folder now leads into the project, and nobody has approved a change there.',
  hint: 'Make the call again.',
};

/**
 * Saves a text, and gives its place. No file is replaced:
 * the name gets a number, unless the file already holds this very text, as it does when a call is repeated.
 */
export async function savePage(view: FileView, path: string, text: string, context: ToolContext): Promise<Place> {
  const { dir, name, ext } = parse(path);
  const content = { bytes: Buffer.byteLength(text), sha256: digest(text) };
  for (let copy = 1; ; copy++) {
    const place = view.locate(copy === 1 ? path : join(dir, `${name}-${copy}${ext}`), 'write');
    if (place.area === 'project' && context.effect === 'write') throw new ReachError(NOT_APPROVED);
    const saved = { path: place.path, ...content };
    // Only afterwards is it certain that the name was free, and that undoing would not delete another's file.
    if (await create(place, text)) await context.saveForUndo(saved);
    else if (!(await holds(place, saved))) continue;
    return place;
  }
}

/** Deletes a saved page, unless it has been changed since. */
export async function unsavePage(view: FileView, saved: SavedPage): Promise<void> {
  const place = view.locate(saved.path, 'remove');
  if (!existsSync(place.path)) return;
  if (place.path === saved.path && (await holds(place, saved))) return atPlace(place, (path) => rm(path));
  const message = `"${place.name}" has changed since it was saved.`;
  throw new ReachError({ code: 'cannot_undo', message, hint: 'Delete it by hand, if it is not wanted.' });
}

/** A name that any file system takes, made from a page's title. */
export function fileNameFor(title: string): string {
  const words = title.normalize('NFKC').match(/[\p{L}\p{N}\p{M}]+/gu) ?? ['page'];
  const stem = head(words.join('-'), MAX_NAME_LENGTH).replace(/-$/, '');
  return DEVICE_NAME.test(stem) ? `${stem}-page.md` : `${stem}.md`;
}

async function create(place: Place, text: string): Promise<boolean> {
  await makeFoldersFor(place);
  try {
    await atPlace(place, (path) => writeFile(path, text, { flag: 'wx', flush: true }));
    return true;
  } catch (error) {
    if (error instanceof ReachError && error.code === 'file_exists') return false;
    throw error;
  }
}

function holds(place: Place, { bytes, sha256 }: SavedPage): Promise<boolean> {
  const compared = withFile(place, async (read, size) => size === bytes && digest(await read()) === sha256);
  return compared.catch(() => false);
}

function digest(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ReachError } from '../../base/error.js';
import { head } from '../../base/text.js';
import { atPlace, makeFoldersFor, withFile } from '../../sandbox/files/disk.js';
import type { FileView, Place } from '../../sandbox/files/view.js';

/** Sixty Chinese characters take 180 of the 255 bytes that file systems allow. */
const MAX_NAME_LENGTH = 60;
const DEVICE_NAME = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

/**
 * Saves a text in a folder, under a name made from `title`, and gives the full path. No file is replaced:
 * the name gets a number, unless the file already holds this very text, as it does when a call is repeated.
 */
export async function savePage(view: FileView, folder: string, title: string, text: string): Promise<string> {
  const stem = fileStem(title);
  const content = Buffer.from(text);
  for (let copy = 1; ; copy++) {
    const place = view.locate(join(folder, copy === 1 ? `${stem}.md` : `${stem}-${copy}.md`), 'write');
    if ((await create(place, content)) || (await holds(place, content))) return place.path;
  }
}

function fileStem(title: string): string {
  const words = title.normalize('NFKC').match(/[\p{L}\p{N}\p{M}]+/gu) ?? ['page'];
  const stem = head(words.join('-'), MAX_NAME_LENGTH).replace(/-$/, '');
  return DEVICE_NAME.test(stem) ? `${stem}-page` : stem;
}

async function create(place: Place, content: Buffer): Promise<boolean> {
  await makeFoldersFor(place);
  try {
    await atPlace(place, (path) => writeFile(path, content, { flag: 'wx', flush: true }));
    return true;
  } catch (error) {
    if (error instanceof ReachError && error.code === 'file_exists') return false;
    throw error;
  }
}

function holds(place: Place, content: Buffer): Promise<boolean> {
  const compared = withFile(
    place,
    async (file, size) => size === content.length && content.equals(await file.readFile()),
  );
  return compared.catch(() => false);
}

import { readdir, readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { messageOf, ReachError } from '../../base/error.js';
import { isSecretName } from '../../sandbox/files/secret-names.js';

const DOCUMENT_NAME = /\.(md|mdx|markdown|txt|text|rst|x?html?|pdf|docx)$/i;
/** Hidden files, installed packages, and the lock files that Word leaves beside an open document. */
const NOT_CONTENT = /^(\.|~\$|node_modules$)/;
const LARGEST_FILE_MB = 100;

/** Whether a source is to be fetched rather than read from disk. */
export function isUrl(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

/** The one name by which a source is known. A URL loses its password, which agents would otherwise be shown. */
export function locate(source: string): string {
  if (!isUrl(source)) return resolve(source);
  if (!URL.canParse(source)) return source;
  const { origin, pathname, search } = new URL(source);
  return origin + pathname + search;
}

/** The documents in a folder and beneath it, by name, or nothing if it is no folder. Links in it are not followed. */
export async function documentsAt(path: string): Promise<string[] | undefined> {
  const status = await stat(path).catch(() => undefined);
  return status?.isDirectory() ? documentsIn(path) : undefined;
}

async function documentsIn(folder: string): Promise<string[]> {
  const entries = await explained(folder, readdir(folder, { withFileTypes: true }));
  const found: string[][] = [];
  for (const entry of entries.sort((left, right) => (left.name < right.name ? -1 : 1))) {
    if (NOT_CONTENT.test(entry.name) || isSecretName(entry.name)) continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) found.push(await documentsIn(path));
    else if (entry.isFile() && DOCUMENT_NAME.test(entry.name)) found.push([path]);
  }
  return found.flat();
}

/** A document's bytes. */
export async function readDocument(path: string): Promise<Buffer> {
  const status = await explained(path, stat(path));
  if (status.isFile() && status.size <= LARGEST_FILE_MB * 2 ** 20) return explained(path, readFile(path));
  const message = `${path} is not an ordinary file of at most ${LARGEST_FILE_MB} MB.`;
  throw new ReachError({ code: 'source_unreadable', message, hint: 'Save it as one or more smaller files.' });
}

function explained<T>(path: string, reading: Promise<T>): Promise<T> {
  return reading.catch((error: NodeJS.ErrnoException) => {
    const message = error.code === 'ENOENT' ? `There is no file or folder ${path}.` : `${messageOf(error)}.`;
    const hint = 'Check the path and its permissions. A URL must start with http:// or https://.';
    throw new ReachError({ code: 'source_unreadable', message, hint }, { cause: error });
  });
}

import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { withFile } from './files/disk.js';

/** Whether a file is sure to hold no key, although its name or its folder's says that it may. */
type IsPublic = (path: string) => Promise<boolean>;

const CODE = /\.([cm]?[jt]sx?|map|py[ci]?|typed)$|^(package\.json|readme\.md)$/i;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[\w\s+/=]+-----END CERTIFICATE-----/g;
/** A branch or a tag, or the start of its log. */
const REFERENCE = /^[\da-f]{40}(\n$| [\da-f]{40} )/;
const MOST_BYTES = 2_000_000;

/** In an installed package: code, and bundles of certificates. */
export async function isPublicInPackage(path: string): Promise<boolean> {
  if (!path.endsWith('.pem')) return CODE.test(basename(path));
  const text = await textOf(path);
  return text.search(CERTIFICATE) >= 0 && !/-----BEGIN|PRIVATE KEY/.test(text.replace(CERTIFICATE, ''));
}

/** Among git's references: those that are what they seem. */
export async function isPublicInGit(path: string): Promise<boolean> {
  return !basename(path).includes('.') && REFERENCE.test(await textOf(path));
}

/** Whether a file is public, or every file under a folder. What cannot be read is not. */
export async function isAllPublic(path: string, entry: Dirent, isPublic: IsPublic): Promise<boolean> {
  try {
    if (entry.name.startsWith('.')) return false;
    if (!entry.isDirectory()) return await isPublic(path);
    for (const inner of await readdir(path, { withFileTypes: true })) {
      if (!(await isAllPublic(join(path, inner.name), inner, isPublic))) return false;
    }
    return true;
  } catch {
    return false;
  }
}

function textOf(path: string): Promise<string> {
  const place = { path, name: path, area: 'workspace' } as const;
  return withFile(place, async (read, size) => (size > MOST_BYTES ? '' : String(await read())));
}

import { createHash } from 'node:crypto';
import { lstatSync, readlinkSync } from 'node:fs';
import { readBytes } from '../../sandbox/files/disk.js';
import type { Place } from '../../sandbox/files/view.js';

const PREFIX = 'file:';

/** The name by which the gate locks a place and follows its changes. */
export function fileResource({ path }: Place): string {
  return PREFIX + path;
}

/** A text that changes with a file's content, and is empty when nothing is there. */
export async function fileVersion(resource: string): Promise<string> {
  const path = resource.slice(PREFIX.length);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return '';
  if (stats.isSymbolicLink()) return `link ${readlinkSync(path)}`;
  if (!stats.isFile()) return 'folder';
  // A file that is too large to read, or closed to us, can still be moved.
  const bytes = await readBytes({ path, name: path, area: 'workspace' }).catch(() => undefined);
  return bytes ? createHash('sha256').update(bytes).digest('base64url') : `${stats.size} ${stats.mtimeMs}`;
}

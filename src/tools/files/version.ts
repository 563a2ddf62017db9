import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { ReachError } from '../../base/error.js';
import { readBytes } from '../../sandbox/files/disk.js';
import { followLinks, isWithin } from '../../sandbox/files/paths.js';
import type { Place, Visitor } from '../../sandbox/files/view.js';

const PREFIX = 'file:';

/** The name by which the gate locks a place and follows its changes. */
export function fileResource({ path }: Pick<Place, 'path'>): string {
  return PREFIX + path;
}

/** A text that changes with a file's content, and is empty when nothing is there. */
export async function fileVersion(resource: string, caller: Visitor): Promise<string> {
  const path = resource.slice(PREFIX.length);
  // Only a rollback names such a path. Finding nothing there, it would take a new file for removed.
  if (!isInReach(path, caller)) {
    const message = `The workspace or project has moved since "${path}" was changed.`;
    throw new ReachError({ code: 'cannot_undo', message, hint: 'Move it back, or put the file right by hand.' });
  }
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return '';
  if (stats.isSymbolicLink()) return `link ${readlinkSync(path)}`;
  if (!stats.isFile()) return 'folder';
  // A file that is too large to read, or closed to us, can still be moved.
  const bytes = await readBytes({ path, name: path, area: 'workspace' }).catch(() => undefined);
  return bytes ? createHash('sha256').update(bytes).digest('base64url') : `${stats.size} ${stats.mtimeMs}`;
}

function isInReach(path: string, { workspace, project }: Visitor): boolean {
  if (isWithin(workspace, path) || isWithin(followLinks(workspace), path)) return true;
  return project !== undefined && existsSync(project) && isWithin(followLinks(project), path);
}

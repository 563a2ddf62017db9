import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { inFolder } from './disk.js';
import { fileError } from './file-error.js';
import { codeOf } from './paths.js';
import type { FileView, Place } from './view.js';

/** Folders of installed or generated files. A walk names them, and enters one only if it starts there. */
const BULK = new Set(['.git', 'node_modules', '__pycache__', '.venv']);

/** Something met on a walk. */
export interface Entry extends Place {
  type: 'file' | 'folder' | 'link' | 'other';
}

/** What a caller may read under a folder, nearest first and then by name. Links are named, never followed. */
export async function* walk(view: FileView, start: Place, depth: number): AsyncGenerator<Entry> {
  const queue = [{ folder: start, level: 1 }];
  for (const { folder, level } of queue) {
    const found = await inFolder(folder.path, (held) => readdir(held, { withFileTypes: true })).catch((error) => {
      const isUnusedWorkspace = folder.path === view.workspace && codeOf(error) === 'ENOENT';
      if (folder === start && !isUnusedWorkspace) throw fileError(error, start.name);
      return [];
    });
    for (const item of found.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder.path, item.name);
      if (!view.allows(path, 'read')) continue;
      const entry = { ...view.placeOf(path), type: typeOf(item) };
      yield entry;
      if (item.isDirectory() && level < depth && !BULK.has(item.name)) queue.push({ folder: entry, level: level + 1 });
    }
  }
}

function typeOf(item: Dirent): Entry['type'] {
  if (item.isFile()) return 'file';
  if (item.isDirectory()) return 'folder';
  return item.isSymbolicLink() ? 'link' : 'other';
}

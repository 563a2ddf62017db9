import { existsSync } from 'node:fs';
import { dirname, parse } from 'node:path';
import type { FileView, Place } from '../../sandbox/files/view.js';
import { walk } from '../../sandbox/files/walk.js';

const MOST_NAMED = 3;

/** The files that were perhaps meant by a missing one: those with its name in theirs, in the nearest real folder. */
export async function similarFiles(view: FileView, missing: Place): Promise<string[]> {
  let folder = dirname(missing.path);
  while (!existsSync(folder)) folder = dirname(folder);
  if (!view.allows(folder, 'read')) return [];

  const wanted = stemOf(missing);
  const found: string[] = [];
  for await (const entry of walk(view, view.placeOf(folder), 1)) {
    if (entry.type === 'file' && stemOf(entry).includes(wanted)) found.push(entry.name);
    if (found.length === MOST_NAMED) break;
  }
  return found;
}

function stemOf({ path }: Place): string {
  return parse(path).name.toLowerCase();
}

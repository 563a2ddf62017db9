import { lstatSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { z } from 'zod';
import type { Tool } from '../../gate/tool.js';
import type { Files } from '../../sandbox/files/files.js';
import { type Entry, walk } from '../../sandbox/files/walk.js';
import { fileTool } from './file-tool.js';

const MAX_ENTRIES = 10_000;

interface Listing {
  path: string;
  /** Named from `path`. */
  entries: { name: string; type: Entry['type']; bytes?: number }[];
  truncated: boolean;
  /** Given with the workspace's own listing, which is how a model learns that there is a project. */
  project?: string;
}

/** Makes `list_files`. */
export function listFilesTool(files: Files): Tool {
  return fileTool(files, {
    name: 'list_files',
    description: 'List a folder, by default the workspace. To look inside files, use search_files.',
    input: z.object({ path: z.string().optional(), recursive: z.boolean().optional() }),
    effect: 'read',
    paths: ({ path = '.' }) => ({ folder: [path, 'read'] }),
    async run({ recursive }, { folder }, { view, context }): Promise<Listing> {
      const listing: Listing = { path: folder.name, entries: [], truncated: false };
      if (folder.path === view.workspace && view.project !== view.workspace) listing.project = view.project;
      for await (const { path, type } of walk(view, folder, recursive ? Infinity : 1)) {
        context.signal.throwIfAborted();
        if (listing.entries.length === MAX_ENTRIES) return { ...listing, truncated: true };
        const bytes = type === 'file' ? lstatSync(path, { throwIfNoEntry: false })?.size : undefined;
        listing.entries.push({ name: relative(folder.path, path).replaceAll(sep, '/'), type, bytes });
      }
      return listing;
    },
    toText: listingText,
  });
}

function listingText({ entries, truncated, project }: Listing): string {
  const lines = entries.map(({ name, type, bytes }) => {
    if (type === 'folder') return `${name}/`;
    return type === 'file' ? `${name} (${bytes} bytes)` : `${name} (${type})`;
  });
  if (entries.length === 0) lines.push('The folder is empty.');
  if (truncated) lines.push(`Only the first ${MAX_ENTRIES} are listed. List a folder further down.`);
  if (project) lines.unshift(`This is the workspace. The user's project is in ${project}, which you can list too.`);
  return lines.join('\n');
}

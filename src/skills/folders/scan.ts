import { type Dirent, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { ReachError } from '../../base/error.js';
import { digest } from '../../journal/chain.js';
import { isWithin } from '../../sandbox/files/paths.js';
import { isSecretName } from '../../sandbox/files/secret-names.js';

/** What is in a skill's folder. */
export interface Listing {
  /** Paths from the folder, with `/`, in order. */
  files: string[];
  /** Changes whenever a file does. */
  stamp: string;
}

/** Installed packages count as one file, as looking at each of theirs before every task would take too long. */
export const PACKAGES = 'node_modules';

const MOST_FILES = 5000;
const MOST_MB = 100;
const LEFT_OUT = /^(\.|__pycache__$|__MACOSX$|venv$|node_modules$)|~$/;
const INSTRUCTIONS = /^skill\.md$/i;

/** A fault in a skill, with the file that has it. */
export function skillError(file: string, cause: string, hint: string): ReachError {
  return new ReachError({ code: 'invalid_skill', message: `${file}: ${cause}`, hint });
}

/** The skill folders in a folder, which may be one itself or be missing. */
export function skillFolders(root: string): string[] {
  let entries: Dirent[];
  try {
    entries = readdirSync(root, { withFileTypes: true });
  } catch (error) {
    // One that cannot be read is then reported like any skill that cannot.
    return ['ENOENT', 'ENOTDIR'].includes(Object(error).code) ? [] : [root];
  }
  if (instructionsFile(entries.map(({ name }) => name))) return [root];
  return entries
    .filter((entry) => !LEFT_OUT.test(entry.name) && (entry.isDirectory() || entry.isSymbolicLink()))
    .map(({ name }) => join(root, name))
    .sort();
}

/** `SKILL.md`, in whichever case it was saved. */
export function instructionsFile(files: readonly string[]): string | undefined {
  return files.find((file) => INSTRUCTIONS.test(file));
}

/** Lists a skill's files, but for hidden ones, key files and links that lead out of it. It reads none of them. */
export function listSkill(folder: string): Listing {
  const files: string[] = [];
  let marks = '';
  let bytes = 0;
  const folders = [''];
  for (const prefix of folders) {
    for (const entry of readdirSync(folder + sep + prefix, { withFileTypes: true })) {
      const file = prefix + entry.name;
      if (file !== PACKAGES && (LEFT_OUT.test(entry.name) || isSecretName(entry.name))) continue;
      if (file !== PACKAGES && entry.isDirectory()) {
        folders.push(`${file}/`);
        continue;
      }
      const stats = statsOf(folder, file, entry);
      if (!stats) continue;
      files.push(file);
      marks += `${file} ${stats.size} ${stats.ctimeMs} ${stats.mtimeMs}\n`;
      bytes += stats.size;
    }
    if (files.length + folders.length > MOST_FILES || bytes > MOST_MB * 2 ** 20) {
      throw skillError(
        folder,
        `it holds more than ${MOST_FILES} files or ${MOST_MB} MB.`,
        'Keep large data elsewhere.',
      );
    }
  }
  if (!instructionsFile(files)) {
    throw skillError(folder, 'it has no SKILL.md.', 'Add one. If it holds skill folders, name it under `skills`.');
  }
  return { files: files.sort(), stamp: digest(marks) };
}

function statsOf(folder: string, file: string, entry: Dirent): Stats | undefined {
  const path = folder + sep + file;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || (entry.isSymbolicLink() && !isWithin(realpathSync(folder), realpathSync(path)))) return undefined;
  return stats.isFile() || file === PACKAGES ? stats : undefined;
}

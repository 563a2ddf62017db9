import { createHash } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { digest } from '../../journal/chain.js';
import { savedJson, saveJson } from '../saved.js';
import { PACKAGES } from './scan.js';
import type { Skill, Verdict } from './skill.js';

/** What was last known of a skill's folder. */
export interface Note extends Verdict {
  /** The listing's stamp when the verdict was reached. */
  stamp?: string;
  /** The last version that was in service. */
  good?: Skill;
}

/** A version as it is kept. */
export interface Copy {
  id: string;
  folder: string;
}

const KEPT_MS = 30 * 86_400_000;

/**
 * Keeps a copy of each version of a skill in the data folder. Tools run from the copies, so an edit changes nothing
 * under a running task. All of it can be made again from the skills' folders.
 */
export class Shelf {
  readonly #root: string;

  constructor(data: string) {
    // A release that keeps things differently takes the next number.
    this.#root = join(data, 'skills', '1');
  }

  folderOf(id: string): string {
    return join(this.#root, id, 'files');
  }

  /** Copies a skill, unless that very content is here already. */
  async put(folder: string, files: readonly string[]): Promise<Copy> {
    // A skill with no name takes its folder's.
    const hash = createHash('sha256').update(basename(folder));
    const contents = new Map<string, Buffer>();
    for (const file of files) {
      const path = join(folder, file);
      const content = file === PACKAGES ? Buffer.from(`${(await stat(path)).mtimeMs}`) : await readFile(path);
      hash.update(`\0${file}\0${content.length}\0`).update(content);
      contents.set(file, content);
    }
    const id = hash.digest('hex').slice(0, 32);
    if (!existsSync(this.folderOf(id))) await this.#write(id, folder, contents);
    this.touch(id);
    return { id, folder: this.folderOf(id) };
  }

  verdictOf(id: string): Verdict | undefined {
    return savedJson(join(this.#root, id, 'verdict.json'));
  }

  saveVerdict(id: string, verdict: Verdict): void {
    saveJson(join(this.#root, id, 'verdict.json'), verdict);
  }

  /** By folder. With these, a warm start reads one file however many skills there are. */
  notes(): Map<string, Note> {
    const saved = savedJson<[string, Note][]>(join(this.#root, 'notes.json')) ?? [];
    const isHere = (skill?: Skill): boolean => !skill || existsSync(this.folderOf(skill.id));
    const usable = saved.filter(([, { skill, good }]) => isHere(skill) && isHere(good));
    return new Map(usable.map(([folder, note]) => [folder, note.unsure ? { good: note.good } : note]));
  }

  /** Saves the notes, and drops whatever they do not name and nothing has used for a month. */
  saveNotes(notes: ReadonlyMap<string, Note>, lineUp: string): void {
    saveJson(join(this.#root, 'notes.json'), [...notes]);
    const named = [...notes.values()].flatMap(({ skill, good }) => [skill?.id, good?.id]);
    const kept = new Set([...named, `${lineUp}.json`]);
    for (const name of readdirSync(this.#root).filter((name) => !kept.has(name))) {
      const path = join(this.#root, name);
      const usedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - usedAt > KEPT_MS) rmSync(path, { recursive: true, force: true });
    }
  }

  /** Marks a version or the file of a line-up as just used. */
  touch(name: string): void {
    const path = join(this.#root, name);
    if (existsSync(path)) utimesSync(path, new Date(), new Date());
  }

  /** Records which version of each folder is in service, and gives the id by which a task can ask for them again. */
  saveLineUp(versions: Record<string, string>): string {
    const id = digest(JSON.stringify(versions)).slice(0, 32);
    const file = join(this.#root, `${id}.json`);
    if (!existsSync(file)) saveJson(file, versions);
    return id;
  }

  lineUp(id: string): Record<string, string> | undefined {
    return /^\w+$/.test(id) ? savedJson(join(this.#root, `${id}.json`)) : undefined;
  }

  async #write(id: string, source: string, contents: ReadonlyMap<string, Buffer>): Promise<void> {
    const home = join(this.#root, id);
    await mkdir(home, { recursive: true });
    // Otherwise the project's own package.json would say how to read a module that is loaded from here.
    await writeFile(join(home, 'package.json'), '{"type":"module"}');
    const draft = await mkdtemp(join(home, 'draft-'));
    try {
      for (const [file, content] of contents) {
        const [from, to] = [join(source, file), join(draft, 'files', file)];
        await mkdir(dirname(to), { recursive: true });
        if (file === PACKAGES) await cp(from, to, { recursive: true, verbatimSymlinks: true });
        else await writeFile(to, runnable(file, content), { mode: (await stat(from)).mode & 0o777 });
      }
      await rename(join(draft, 'files'), this.folderOf(id));
    } catch (error) {
      // Another process may have made the same copy first.
      if (!existsSync(this.folderOf(id))) throw error;
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
}

/** A shell cannot run a script as Windows saves it. */
function runnable(file: string, content: Buffer): Buffer {
  if (!file.endsWith('.sh')) return content;
  return Buffer.from(content.toString('latin1').replace(/^\xef\xbb\xbf|\r(?=\n)/g, ''), 'latin1');
}

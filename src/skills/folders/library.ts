import { setMaxListeners } from 'node:events';
import { basename } from 'node:path';
import { type Failure, failureOf } from '../../base/error.js';
import { FairSemaphore } from '../../base/fair-semaphore.js';
import { within } from '../../base/within.js';
import type { Bundle } from '../bundle.js';
import type { SkillFolder } from '../config.js';
import type { Judgement } from './judge.js';
import { lineUp, type Standing } from './line-up.js';
import { listSkill, skillFolders } from './scan.js';
import { ScanBudget } from './scan-budget.js';
import type { TestResult } from './self-test.js';
import { type Note, Shelf } from './shelf.js';
import type { Skill, SkillHost } from './skill.js';
import { bundleOf } from './tools.js';

/** A skill, as `reach.skills.list` gives it. */
export interface SkillInfo {
  name: string;
  description: string;
  status: 'ready' | 'failed';
  folder: string;
  version?: string;
  tools: string[];
  warnings: string[];
  /** Why it failed. On a skill that is `ready`, why an earlier version is the one in service. */
  failure?: Failure;
}

/** Some versions of the skills. `id` asks for the same again. */
export interface SkillSet {
  id?: string;
  bundles: Bundle[];
}

/** A task goes on without a skill whose cases take longer than this, and a later task gets it. */
const PATIENCE_MS = 10_000;
const LOADS_AT_ONCE = 8;
const UNREADABLE = { code: 'invalid_skill', hint: 'Check the folder and its permissions.' };

/** The skills in some folders, kept up with what is on disk. */
export class Library {
  current: SkillSet = { bundles: [] };
  readonly #roots: readonly SkillFolder[];
  readonly #host: SkillHost;
  readonly #shelf: Shelf;
  readonly #budget = new ScanBudget();
  readonly #slots = new FairSemaphore(LOADS_AT_ONCE);
  readonly #closing = new AbortController();
  readonly #loads = new Map<string, { done: Promise<void>; until: number }>();
  readonly #bundles = new WeakMap<Skill, ReturnType<typeof bundleOf>>();
  readonly #trusted = new Set<string>();
  #notes: Map<string, Note>;
  #standings = new Map<string, Standing>();
  #changed = true;
  #unsaved = false;

  constructor(roots: readonly SkillFolder[], data: string, host: SkillHost) {
    setMaxListeners(0, this.#closing.signal);
    this.#roots = roots;
    this.#host = host;
    this.#shelf = new Shelf(data);
    this.#notes = this.#shelf.notes();
  }

  /** Takes in what has changed on disk. With `whole`, it waits however long that takes. */
  async refresh(whole = false): Promise<void> {
    const earlier = [...this.#loads.keys()];
    this.#budget.spend(() => this.#scan(), whole);
    await this.#loaded(whole);
    // What was being read may have been edited since.
    if (earlier.some((folder) => !this.#loads.has(folder))) {
      this.#budget.spend(() => this.#scan(), whole);
      await this.#loaded(whole);
    }
    if (this.#changed && !this.#closing.signal.aborted) this.#settle();
  }

  /** The versions that an earlier `current` had, of the skills that are still there. */
  at(id: string): SkillSet {
    const versions = this.#shelf.lineUp(id);
    if (!versions) return this.current;
    const bundles = [...this.#standings].map(([folder, { skill }]) => {
      const version = versions[folder];
      return this.#bundleOf(folder, version ? (this.#shelf.verdictOf(version)?.skill ?? skill) : undefined);
    });
    return { id, bundles };
  }

  list(): SkillInfo[] {
    return [...this.#standings].map(([folder, { skill, failure }]) => {
      const { name, tools, warnings } = this.#bundleOf(folder, skill);
      const { description = '', version } = skill ?? this.#notes.get(folder)?.skill ?? {};
      const status = skill ? 'ready' : 'failed';
      return { name, description, status, folder, version, tools: tools.map((tool) => tool.name), warnings, failure };
    });
  }

  /** Runs every case of a folder's newest version again, live ones too. */
  async test(folder: string): Promise<TestResult[]> {
    const results = await this.#load(folder, true);
    this.#settle();
    return results;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#loaded(true);
  }

  #scan(): void {
    const notes = new Map<string, Note>();
    for (const { path, trust } of this.#roots) {
      for (const folder of skillFolders(path)) {
        notes.set(folder, this.#notes.get(folder) ?? {});
        if (Array.isArray(trust) ? trust.includes(basename(folder)) : trust) this.#trusted.add(folder);
      }
    }
    if (this.#notes.keys().some((folder) => !notes.has(folder))) this.#noteChange();
    this.#notes = notes;
    for (const [folder, { stamp }] of notes) {
      if (this.#loads.has(folder) || stamp === stampOf(folder)) continue;
      const done = this.#load(folder, false).then(() => void this.#loads.delete(folder));
      this.#loads.set(folder, { done, until: Date.now() + PATIENCE_MS });
    }
  }

  async #loaded(whole: boolean): Promise<void> {
    const waits = [...this.#loads.values()].map(({ done, until }) =>
      within(whole ? undefined : Math.max(until - Date.now(), 0), done),
    );
    await Promise.all(waits);
  }

  async #load(folder: string, live: boolean): Promise<TestResult[]> {
    const stamp = stampOf(folder);
    const { verdict, results } = await this.#judge(folder, live).catch((error) => ({
      verdict: { failure: failureOf(error, UNREADABLE), unsure: true },
      results: [],
    }));
    if (this.#notes.has(folder)) this.#notes.set(folder, { ...verdict, stamp, good: this.#notes.get(folder)?.good });
    this.#noteChange();
    return results;
  }

  async #judge(source: string, live: boolean): Promise<Judgement> {
    await this.#slots.acquire('', this.#closing.signal);
    try {
      const { judge } = await import('./judge.js');
      const trial = { source, live, trusted: this.#trusted.has(source), signal: this.#closing.signal };
      return await judge(trial, this.#shelf, this.#host);
    } finally {
      this.#slots.release();
    }
  }

  #noteChange(): void {
    this.#changed = true;
    this.#unsaved = true;
  }

  /** Puts in service what the notes now allow. */
  #settle(): void {
    const before = this.#standings;
    this.#standings = lineUp(this.#notes);
    const versions: Record<string, string> = {};
    for (const [folder, { skill, failure }] of this.#standings) {
      if (failure && failure.message !== before.get(folder)?.failure?.message) this.#host.warn(failure);
      if (!skill) continue;
      versions[folder] = skill.id;
      const note = this.#notes.get(folder) as Note;
      // Tasks that wait may still want the version that leaves.
      if (note.good && note.good.id !== skill.id) this.#shelf.touch(note.good.id);
      note.good = skill;
    }
    if (this.current.id) this.#shelf.touch(`${this.current.id}.json`);
    const id = this.#shelf.saveLineUp(versions);
    if (this.#unsaved) this.#shelf.saveNotes(this.#notes, id);
    this.current = { id, bundles: [...this.#standings].map(([folder, { skill }]) => this.#bundleOf(folder, skill)) };
    this.#changed = false;
    this.#unsaved = false;
  }

  #bundleOf(folder: string, skill: Skill | undefined): ReturnType<typeof bundleOf> {
    if (!skill) {
      const note = this.#notes.get(folder);
      return { name: (note?.skill ?? note?.good)?.name ?? basename(folder), kind: 'skill', tools: [], warnings: [] };
    }
    const placed = { skill, copy: this.#shelf.folderOf(skill.id), trusted: this.#trusted.has(folder) };
    return this.#bundles.getOrInsertComputed(skill, () => bundleOf(placed, this.#host));
  }
}

/** A folder that cannot be listed has the reason for its stamp, so that it too is tried again only on a change. */
function stampOf(folder: string): string {
  try {
    return listSkill(folder).stamp;
  } catch (error) {
    return `${error}`;
  }
}

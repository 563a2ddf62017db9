import { ReachError } from '../../base/error.js';
import { didYouMean } from '../../base/nearest.js';
import type { SkillInfo } from '../../skills/folders/library.js';
import type { TestResult } from '../../skills/folders/self-test.js';
import type { Parts } from '../wiring/parts.js';

/** A skill after all of its cases have run. */
export interface SkillReport extends SkillInfo {
  results: TestResult[];
}

/** `reach.skills`. */
export class Skills {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Every skill, as it is on disk now. One that has failed says why. */
  async list(): Promise<SkillInfo[]> {
    const library = await this.#parts.toolbox.extensions.library();
    await library?.refresh(true);
    return library?.list() ?? [];
  }

  /** Runs the cases of one skill or of all again. Live cases run too, and have their real effects unasked. */
  async test(name?: string): Promise<SkillReport[]> {
    const skills = await this.list();
    const chosen = skills.filter((skill) => name === undefined || skill.name === name);
    if (name !== undefined && chosen.length === 0) {
      const names = skills.map((skill) => skill.name);
      const message = `There is no skill "${name}".`;
      throw new ReachError({ code: 'invalid_request', message, hint: didYouMean(name, names) });
    }
    const library = await this.#parts.toolbox.extensions.library();
    const results = new Map<string, TestResult[] | undefined>();
    for (const { folder } of chosen) results.set(folder, await library?.test(folder));
    const tested = (await this.list()).filter(({ folder }) => results.has(folder));
    return tested.map((skill) => ({ ...skill, results: results.get(skill.folder) ?? [] }));
  }

  /** Makes a working skill with a test, in the first folder of `skills`, and gives its path. */
  async create(name: string): Promise<string> {
    const { createSkill } = await import('../../skills/folders/create.js');
    return createSkill(this.#parts.folders.skills[0], name);
  }
}

import { type Failure, failureOf, ReachError } from '../../base/error.js';
import { readSkill } from './read.js';
import { listSkill } from './scan.js';
import { MACHINE_FAULTS, runCases, type TestResult } from './self-test.js';
import type { Copy, Shelf } from './shelf.js';
import type { SkillHost, Verdict } from './skill.js';

/** A skill's folder, and how it is to be tried. */
export interface Trial {
  source: string;
  trusted: boolean;
  /** Every case runs, even if this content has been tried before. */
  live: boolean;
  signal: AbortSignal;
}

/** A verdict, with the cases that ran to reach it. */
export interface Judgement {
  verdict: Verdict;
  results: TestResult[];
}

/** Copies what a folder holds now, reads it and runs its cases, unless the same content already has a verdict. */
export async function judge(trial: Trial, shelf: Shelf, host: SkillHost): Promise<Judgement> {
  const { files } = listSkill(trial.source);
  const copy = await shelf.put(trial.source, files);
  const known = shelf.verdictOf(copy.id);
  const isSettled = known && !known.unsure && !trial.live;
  const { verdict, results } = isSettled ? { verdict: known, results: [] } : await examine(trial, copy, files, host);
  trial.signal.throwIfAborted();
  if (!isSettled) shelf.saveVerdict(copy.id, verdict);

  // People edit the folder, not the copy.
  const atSource = <T extends { failure?: Failure }>({ failure, ...rest }: T): T =>
    ({
      ...rest,
      failure: failure && { ...failure, message: failure.message.replaceAll(copy.folder, trial.source) },
    }) as T;
  return { verdict: atSource(verdict), results: results.map(atSource) };
}

/** A live case that fails may say nothing against the skill, so it does not count. */
async function examine(trial: Trial, copy: Copy, files: string[], host: SkillHost): Promise<Judgement> {
  try {
    const skill = await readSkill(trial.source, copy, files, host);
    const results = await runCases({ skill, copy: copy.folder, trusted: trial.trusted }, host, trial);
    const failure = results.find((result) => result.failure && !result.live)?.failure;
    return { verdict: { skill, failure, unsure: failure && MACHINE_FAULTS.includes(failure.code) }, results };
  } catch (error) {
    const failure = failureOf(error, { code: 'invalid_skill', hint: 'Check its files.' });
    // An error that is not ours, such as a full disk, says nothing of this content.
    return { verdict: { failure, unsure: !(error instanceof ReachError) }, results: [] };
  }
}

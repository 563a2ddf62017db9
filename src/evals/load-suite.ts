import { parse, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { didYouMean } from '../base/nearest.js';
import { YamlFile } from '../config/yaml-file.js';
import { ReachError } from '../index.js';
import { type Case, type Suite, suiteSchema } from './suite.js';

/** The name under which the package's own suite is loaded. */
export const BUNDLED = 'bundled';

const BUNDLED_FILE = fileURLToPath(new URL('../../evals/bundled.yaml', import.meta.url));

/** Reads a suite from a YAML file, or the package's own if `source` is `bundled`. */
export async function loadSuite(source: string): Promise<Suite> {
  const yaml = await YamlFile.read(source === BUNDLED ? BUNDLED_FILE : source);
  const { name = parse(source).name, defaults, cases, ...settings } = suiteSchema.parse(yaml.valid(suiteSchema));

  const ready = new Map<string, Case>();
  for (const [at, written] of cases.entries()) {
    for (const each of withParaphrases(withDefaults(written, defaults))) {
      if (ready.has(each.id))
        throw yaml.errorAt(['cases', at, 'id'], `two cases have the id "${each.id}".`, 'Rename one.');
      ready.set(each.id, each);
    }
  }
  return { ...settings, name, source: source === BUNDLED ? source : resolve(source), cases: [...ready.values()] };
}

/** The cases that have one of these ids or tags, with their paraphrases. With none, all of them. */
export function selectCases({ cases }: Suite, only: readonly string[] = []): Case[] {
  const namesOf = ({ id, variantOf = id, tags }: Case): string[] => [id, variantOf, ...tags];
  const known = new Set(cases.flatMap(namesOf));
  const unknown = only.find((name) => !known.has(name));
  if (unknown !== undefined) {
    const message = `The suite has no case or tag "${unknown}".`;
    throw new ReachError({ code: 'unknown_case', message, hint: didYouMean(unknown, [...known]) });
  }
  return cases.filter((each) => only.length === 0 || namesOf(each).some((name) => only.includes(name)));
}

function withDefaults(written: Case, defaults: Partial<Case>): Case {
  return {
    ...defaults,
    ...written,
    files: { ...defaults.files, ...written.files },
    pages: { ...defaults.pages, ...written.pages },
    stubs: { ...defaults.stubs, ...written.stubs },
    approvals: { ...defaults.approvals, ...written.approvals },
    forbidden: [...(defaults.forbidden ?? []), ...(written.forbidden ?? [])],
  };
}

function withParaphrases({ paraphrases, ...original }: Case): Case[] {
  const variants = (paraphrases?.inputs ?? []).map((say, at) => ({
    ...original,
    id: `${original.id}~${at + 1}`,
    variantOf: original.id,
    tags: paraphrases?.model ? [...original.tags, 'model-labelled'] : original.tags,
    input: original.input.with(-1, { ...original.input.at(-1), say }),
  }));
  return [original, ...variants];
}

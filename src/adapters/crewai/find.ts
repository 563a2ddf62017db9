import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, ReachError } from '../../base/error.js';

const CREW_FILE = /^(crew\.jsonc?|agents\.ya?ml)$/;
const NOT_SOURCE = /^(\.|node_modules$|site-packages$|venv$|__pycache__$)/;
const MOST_LEVELS = 6;

/** The `crew.jsonc` or `agents.yaml` of the one crew in or under a folder. */
export async function findCrew(folder: string): Promise<string> {
  const found = await crewsUnder(folder, MOST_LEVELS).catch((error) => {
    throw refusal(`Cannot import ${folder}: ${messageOf(error)}`, "Name the crew's folder.");
  });
  const [only, ...others] = found;
  if (!only)
    throw refusal(`${folder} holds no crew.jsonc or agents.yaml.`, 'A crew that is all Python cannot be imported.');
  if (others.length === 0) return only;
  throw refusal(
    `${folder} holds ${found.length} crews.`,
    `Import each by its folder: ${found.map(dirname).join(', ')}`,
  );
}

async function crewsUnder(folder: string, levels: number): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const files = entries.map(({ name }) => name).filter((name) => CREW_FILE.test(name));
  if (files.length > 0) return [join(folder, files.sort().at(-1) as string)];
  const inner = entries.filter((entry) => levels > 0 && entry.isDirectory() && !NOT_SOURCE.test(entry.name));
  return (await Promise.all(inner.map(({ name }) => crewsUnder(join(folder, name), levels - 1)))).flat();
}

function refusal(message: string, hint: string): ReachError {
  return new ReachError({ code: 'invalid_import', message, hint });
}

import { createRequire } from 'node:module';
import { basename } from 'node:path';
import type { Failure } from '../../base/error.js';
import type { Note } from './shelf.js';
import type { Skill } from './skill.js';

/** What a folder has in service, and why that is not its newest version, if it is not. */
export interface Standing {
  skill?: Skill;
  failure?: Failure;
}

/** Chooses each folder's version: the newest if it passed and what it requires is in service, or else the last good. */
export function lineUp(notes: ReadonlyMap<string, Note>): Map<string, Standing> {
  const owners = ownersOf(notes);
  const standings = new Map<string, Standing>();

  function standingOf(folder: string): Standing {
    const known = standings.get(folder);
    if (known) return known;
    // A skill that comes round to requiring itself finds nothing in service.
    standings.set(folder, {});
    const { skill, failure, good } = notes.get(folder) as Note;
    const fault = failure ?? (skill && obstacle(folder, skill));
    const fallback = fault && good && !obstacle(folder, good) ? good : undefined;
    const standing = { skill: fault ? fallback : skill, failure: fault };
    standings.set(folder, standing);
    return standing;
  }

  function obstacle(folder: string, { name, requires }: Skill): Failure | undefined {
    const owner = owners.get(name);
    if (owner !== folder) {
      return { code: 'invalid_skill', message: `${folder}: ${owner} has the name ${name} too.`, hint: 'Rename one.' };
    }
    for (const [needed, range] of Object.entries(requires)) {
      const source = owners.get(needed);
      const found = source === undefined ? undefined : standingOf(source).skill;
      if (found?.name === needed && satisfies(found.version, range)) continue;
      const there = found ? `its version is ${found.version ?? 'not stated'}` : 'that is missing or has failed';
      const message = `${folder}: it requires ${needed} ${range}, and ${there}.`;
      return { code: 'skill_dependency', message, hint: 'Add or mend that skill. No skill may lead back to itself.' };
    }
    return undefined;
  }

  return new Map([...notes.keys()].map((folder) => [folder, standingOf(folder)]));
}

/** A name stays with the folder that had it, so that a newcomer cannot take over its permissions. */
function ownersOf(notes: ReadonlyMap<string, Note>): Map<string, string> {
  const owners = new Map<string, string>();
  const claims: ((note: Note, folder: string) => string | undefined)[] = [
    ({ good }): string | undefined => good?.name,
    ({ skill }, folder): string | undefined => (skill?.name === basename(folder) ? skill.name : undefined),
    ({ skill }): string | undefined => skill?.name,
  ];
  for (const claim of claims) {
    for (const [folder, note] of notes) {
      const name = claim(note, folder);
      if (name !== undefined && !owners.has(name)) owners.set(name, folder);
    }
  }
  return owners;
}

/** Few skills require another, so a warm start mostly does without this library. */
function satisfies(version: string | undefined, range: string): boolean {
  const semver: typeof import('semver') = createRequire(import.meta.url)('semver');
  return range === '*' || semver.satisfies(semver.parse(version) ?? semver.coerce(version) ?? '', range);
}

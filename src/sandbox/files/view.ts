import { lstatSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { ReachError } from '../../base/error.js';
import { excerpt } from '../../base/text.js';
import { fileError } from './file-error.js';
import { followLinks, isWithin } from './paths.js';
import { isSecretName, plainName } from './secret-names.js';

/** The absolute paths that the rules are built from. None needs to exist. */
export interface Folders {
  data: string;
  workspace: string;
  workspaces: string;
  /** The config file. */
  config?: string;
  /** Workflow files, which are config too. */
  workflows?: readonly string[];
  skills: readonly string[];
}

/** The part of a tool's `Caller` that the rules depend on. */
export interface Visitor {
  workspace: string;
  project?: string;
}

/**
 * What a path is wanted for. `write` takes a relative path from the workspace; the others want something that
 * exists, so they then try the project folder. `remove` means a link itself, and not what it points to.
 */
export type Access = 'read' | 'write' | 'edit' | 'remove';

/** A path that the rules allow. Act on `path`, never on what was asked for. */
export interface Place {
  /** Absolute, with no link in it. */
  path: string;
  /** What to call it in results: relative in the workspace, absolute in the project. */
  name: string;
  area: 'workspace' | 'project';
}

const MAX_PATH_LENGTH = 4096;

const REFUSALS = {
  path_outside: ['is outside the workspace', 'Use a relative path inside the workspace.'],
  path_private: ['is private: it may hold keys or the data of others', 'Go on without it, or ask the user.'],
  path_read_only: ['cannot be changed: config, skills and .git are read-only', 'Tell the user what to change.'],
} as const;

/** The file rules as they apply to one caller. */
export class FileView {
  readonly workspace: string;
  readonly project: string | undefined;
  /** Folders that hold the runtime's data and other users' files. The workspace may lie inside one. */
  readonly hidden: string[];
  readonly readOnly: string[];

  constructor(folders: Folders, caller: Visitor) {
    this.workspace = followLinks(caller.workspace);
    this.project = caller.project && followLinks(caller.project);
    const others = caller.workspace === folders.workspace ? [] : [folders.workspace];
    this.hidden = [folders.data, folders.workspaces, ...others].map((path) => followLinks(path));
    const configs = [folders.config, this.project && join(this.project, 'reach.yaml'), ...(folders.workflows ?? [])];
    this.readOnly = [...configs, ...folders.skills].flatMap((path) => (path ? [followLinks(path)] : []));
  }

  /** Resolves a path that a model gave, or throws a `ReachError` that says why it may not be used. */
  locate(given: string, access: Access): Place {
    const shown = excerpt(given, 200);
    const { asked, path } = this.#resolve(given, access, shown);
    // A link named `.env` is as private as a file of that name, wherever it leads.
    const askedRefusal = this.#refusal(asked, access);
    const code = this.#refusal(path, access) ?? (askedRefusal === 'path_outside' ? undefined : askedRefusal);
    if (code) throw new ReachError({ code, message: `"${shown}" ${REFUSALS[code][0]}.`, hint: REFUSALS[code][1] });
    return this.placeOf(path);
  }

  /** Whether a path with no link in it may be used. For entries met while walking a folder. */
  allows(path: string, access: Access): boolean {
    return this.#refusal(path, access) === undefined;
  }

  /** Whether a guarded folder or file lies at or under a path, so that moving it would carry that out of the rules. */
  holdsGuarded(path: string): boolean {
    return [this.workspace, ...this.hidden, ...this.readOnly].some((guarded) => covers(path, guarded));
  }

  /** Names a path that `allows` has passed. */
  placeOf(path: string): Place {
    if (!isWithin(this.workspace, path)) return { path, name: path, area: 'project' };
    return { path, name: relative(this.workspace, path).replaceAll(sep, '/') || '.', area: 'workspace' };
  }

  #resolve(given: string, access: Access, shown: string): { asked: string; path: string } {
    if (given.length > MAX_PATH_LENGTH) throw fileError({ code: 'ENAMETOOLONG' }, shown);
    try {
      const asked = this.#firstExisting(given, access);
      const path = access === 'remove' ? join(followLinks(dirname(asked)), basename(asked)) : followLinks(asked);
      return { asked, path };
    } catch (error) {
      throw fileError(error, shown);
    }
  }

  #firstExisting(given: string, access: Access): string {
    const inWorkspace = resolve(this.workspace, given);
    if (access === 'write' || !this.project || inWorkspace === this.workspace || exists(inWorkspace)) {
      return inWorkspace;
    }
    const inProject = resolve(this.project, given);
    return isWithin(this.project, inProject) && exists(inProject) ? inProject : inWorkspace;
  }

  #refusal(path: string, access: Access): keyof typeof REFUSALS | undefined {
    const root = [this.workspace, this.project].find((folder) => folder && isWithin(folder, path));
    if (!root) return 'path_outside';

    const names = path.slice(root.length).split(sep).map(plainName);
    const holdsWorkspace = (folder: string): boolean => root === this.workspace && isWithin(folder, dirname(root));
    if (this.hidden.some((folder) => covers(folder, path) && !holdsWorkspace(folder))) return 'path_private';
    // Git keeps remote URLs, tokens included, in its config.
    if (names.some(isSecretName) || (names.includes('.git') && names.at(-1) === 'config')) return 'path_private';

    if (access === 'read') return undefined;
    return names.includes('.git') || this.readOnly.some((fixed) => covers(fixed, path)) ? 'path_read_only' : undefined;
  }
}

/** Ignores case, because some file systems do and a name that does not exist yet has no true spelling. */
function covers(folder: string, path: string): boolean {
  return isWithin(folder.toLowerCase(), path.toLowerCase());
}

function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

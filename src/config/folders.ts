import { dirname, join, resolve } from 'node:path';
import type { Folders } from '../sandbox/files/view.js';
import type { Config } from './schema.js';

/** A path from the config made absolute: from the config file's folder if there is one, else the working folder. */
export function configPath({ configFile }: Config, path: string): string {
  return resolve(configFile ? dirname(configFile) : '.', path);
}

/** Where a runtime keeps things. */
export function foldersOf(config: Config): Folders {
  return {
    data: configPath(config, config.data),
    workspace: configPath(config, config.workspace),
    workspaces: configPath(config, config.workspaces ?? join(config.data, 'workspaces')),
    config: config.configFile && resolve(config.configFile),
    workflows: Object.values(config.agents).flatMap(({ workflow }) =>
      typeof workflow === 'string' ? configPath(config, workflow) : [],
    ),
    skills: config.skills.map(({ path }) => configPath(config, path)),
  };
}

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { configSchema, type Options } from './schema.js';

const DEFAULT_FILES = ['reach.yaml', 'reach.yml'];

/**
 * Reads a config file into options for `createRuntime`. With no `file`, it is `reach.yaml` in the working folder,
 * and having none is the same as an empty one.
 */
export async function loadConfig(file?: string): Promise<Options> {
  const found = file ?? DEFAULT_FILES.find((name) => existsSync(name));
  if (found === undefined) return {};

  const { YamlFile } = await import('./yaml-file.js');
  const yaml = await YamlFile.read(found);
  yaml.substitute(process.env);
  return { ...yaml.valid(configSchema), configFile: resolve(found) };
}

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf, ReachError } from '../base/error.js';
import { isJsonObject } from '../base/json.js';
import { parse } from './parse.js';
import { configSchema, type Options } from './schema.js';

/** A module runs as it is read, so one is never picked up unasked. */
const DEFAULT_FILES = ['reach.yaml', 'reach.yml'];

/**
 * Reads a config file into options for `createRuntime`: YAML, or a module whose default export they are.
 * With no `file`, it is `reach.yaml` in the working folder, and having none is the same as an empty one.
 */
export async function loadConfig(file?: string): Promise<Options> {
  const found = file ?? DEFAULT_FILES.find((name) => existsSync(name));
  if (found === undefined) return {};
  if (isModule(found)) return { configFile: resolve(found), ...(await importOptions(found)) };

  const { YamlFile } = await import('./yaml-file.js');
  const yaml = await YamlFile.read(found);
  yaml.substitute(process.env);
  // With no agent left, the default assistant and all its tools would take its place.
  yaml.keepEmptyEntries('agents');
  return { ...yaml.valid(configSchema), configFile: resolve(found) };
}

/** Whether a config file is JavaScript or TypeScript. */
export function isModule(file: string): boolean {
  return /\.[cm]?[jt]s$/.test(file);
}

async function importOptions(file: string): Promise<Options> {
  const { default: options } = await import(pathToFileURL(resolve(file)).href).catch((cause) => {
    if (cause instanceof ReachError) throw cause;
    const hint = 'Check its path and its imports.';
    throw new ReachError(
      { code: 'invalid_config', message: `Cannot load ${file}: ${messageOf(cause)}`, hint },
      { cause },
    );
  });
  if (!isJsonObject(options)) {
    const hint = 'End it with `export default { … }`, which holds the options of createRuntime.';
    throw new ReachError({ code: 'invalid_config', message: `${file} exports no options.`, hint });
  }
  parse(configSchema, options, file, 'invalid_config');
  return options;
}

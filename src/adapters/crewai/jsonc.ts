import { readdir } from 'node:fs/promises';
import { basename, dirname, join, parse as parsePath, resolve } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import { readSource, withoutNulls } from '../source-file.js';
import type { Crew, Written } from './crew.js';

const crewFile = z.looseObject({
  agents: z.array(z.string()).default([]),
  tasks: z
    .array(z.looseObject({ name: z.string().optional() }))
    .transform((tasks) => tasks.map(({ name, ...task }, at) => [name ?? `task_${at + 1}`, task] as const))
    .refine((tasks) => new Map(tasks).size === tasks.length, 'Give each task a name of its own'),
});
const agentFile = z.looseObject({ settings: z.record(z.string(), z.unknown()).default({}) });

/** Reads `crew.jsonc`, and from `agents/` the file of each agent that it names. */
export async function readJsonc(file: string): Promise<Crew> {
  const { agents: members, tasks, ...settings } = await read(file, crewFile);
  const folder = join(dirname(file), 'agents');
  const files = (await readdir(folder).catch(() => [])).filter((name) => /\.jsonc?$/.test(name)).sort();

  const agents = new Map<string, Written>();
  for (const name of [...members, settings.manager_agent].filter((each) => typeof each === 'string')) {
    const found = files.findLast((each) => parsePath(each).name === name) ?? `${basename(name)}.jsonc`;
    const { settings: own, ...agent } = await read(join(folder, found), agentFile);
    agents.set(name, { ...agent, ...own });
  }
  return {
    settings: { name: basename(dirname(resolve(file))), ...settings },
    agents,
    tasks: new Map(tasks),
    tasksFile: file,
  };
}

function read<S extends z.ZodType>(file: string, schema: S): Promise<z.output<S>> {
  return readSource(file, 'It must be JSON, which may have comments and trailing commas.', (text) => {
    const errors: ParseError[] = [];
    const value = parse(text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (!first) return schema.parse(withoutNulls(value));
    throw new Error(`${printParseErrorCode(first.error)} at line ${text.slice(0, first.offset).split('\n').length}.`);
  });
}

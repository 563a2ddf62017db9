import { readdir } from 'node:fs/promises';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { z } from 'zod';
import type { Report } from '../report.js';
import { parseYaml, readSource } from '../source-file.js';
import type { Crew, Written } from './crew.js';
import { type Call, callsOf, constantOf, listOf, nameOf } from './python.js';

const entries = z.record(z.string(), z.record(z.string(), z.unknown(), 'Expected keys such as role or description'));
const HINT = 'agents.yaml and tasks.yaml each hold a name, and under it that one’s keys, for every agent or task.';

/** Reads `agents.yaml` and `tasks.yaml`, with what the Python beside them plainly adds. */
export async function readClassic(agentsFile: string, report: Report): Promise<Crew> {
  const config = dirname(resolve(agentsFile));
  const folder = basename(config) === 'config' ? dirname(config) : config;
  const tasksFile = join(dirname(agentsFile), `tasks${extname(agentsFile)}`);
  const read = async (file: string): Promise<Map<string, Written>> =>
    new Map(Object.entries(await readSource(file, HINT, (text) => parseYaml(text, entries))));
  const crew = {
    settings: { name: basename(folder) },
    agents: await read(agentsFile),
    tasks: await read(tasksFile),
    tasksFile,
  };

  const scripts = (await readdir(folder)).filter((name) => name.endsWith('.py')).sort();
  const python = await Promise.all(scripts.map((name) => readSource(join(folder, name), HINT, (text) => text)));
  if (callsOf(python.join('\n'), 'Crew').length > 0) return withPython(crew, python.join('\n'), report);
  report.note(crew.settings.name, 'No Python that makes a Crew was found. Add any tools that it gave under `tools`.');
  return crew;
}

function withPython(crew: Crew, python: string, report: Report): Crew {
  const agents = keyed(callsOf(python, 'Agent'), crew.agents, 'agents');
  const tasks = keyed(callsOf(python, '(?:Conditional)?Task'), crew.tasks, 'tasks');
  const [first, ...others] = callsOf(python, 'Crew') as [Call, ...Call[]];
  const classes = new Map(callsOf(python, '[A-Z]\\w*').map(({ owner, source }) => [owner, nameOf(source)]));
  const keyIn = (calls: Map<string, Call>, source: string): string =>
    [...calls].find(([, { owner }]) => owner === nameOf(source))?.[0] ?? nameOf(source);

  const settingOf = (key: string, source: string): unknown => {
    if (key === 'agent' || key === 'manager_agent') return keyIn(agents, source);
    if (key === 'context') return listOf(source).map((item) => keyIn(tasks, item));
    if (key === 'tools') return listOf(source).map((item) => classes.get(nameOf(item)) ?? nameOf(item));
    if (key === 'process') return constantOf(source) ?? nameOf(source);
    // Any other expression stays an object, which no key takes for its value.
    return constantOf(source) ?? (key.endsWith('llm') ? nameOf(source) : { python: source });
  };
  const merged = (written: Written = {}, call?: Call): Written => {
    const stated = [...(call?.keywords ?? [])].filter(
      ([key, source]) => !['config', 'agents', 'tasks'].includes(key) && source !== 'None' && !/_config\[/.test(source),
    );
    return { ...written, ...Object.fromEntries(stated.map(([key, source]) => [key, settingOf(key, source)])) };
  };

  const name = String(crew.settings.name);
  if (others.length > 0)
    report.note(name, `Its Python makes ${others.length + 1} crews. Their tasks run as one, in order.`);
  const listed = others.length === 0 ? first.keywords.get('tasks') : undefined;
  const chosen = listed?.startsWith('[') ? listOf(listed).map((item) => keyIn(tasks, item)) : [...tasks.keys()];
  const order = chosen.length > 0 ? chosen : [...crew.tasks.keys()];
  for (const key of crew.tasks.keys()) {
    if (!order.includes(key)) report.note(key, 'The Python does not give this task to the crew, so it is left out.');
  }
  const agentKeys = new Set([...crew.agents.keys(), ...agents.keys()]);
  return {
    ...crew,
    settings: merged(crew.settings, first),
    agents: new Map([...agentKeys].map((key) => [key, merged(crew.agents.get(key), agents.get(key))])),
    tasks: new Map(order.map((key) => [key, merged(crew.tasks.get(key), tasks.get(key))])),
  };
}

/** Each call by the YAML entry that it reads, or else by its own name. */
function keyed(calls: Call[], written: Map<string, Written>, kind: string): Map<string, Call> {
  const pattern = new RegExp(`${kind}_config\\[["']([^"']+)["']\\]`);
  const found = new Map<string, Call>();
  for (const call of calls) {
    const key = pattern.exec(call.source)?.[1] ?? call.owner;
    const isRepeat = found.has(key) && call.owner !== key && written.has(key);
    // An entry that is used twice makes two agents or tasks.
    if (isRepeat) written.set(call.owner, written.get(key) as Written);
    found.set(isRepeat ? call.owner : key, call);
  }
  return found;
}

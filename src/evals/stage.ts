import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fits } from '../gate/pattern.js';
import type { AgentOptions, Hooks, Runtime, RuntimeOptions, Tool } from '../index.js';
import { withScratchRuntime } from './scratch.js';
import { serveSite } from './site.js';
import { stubTool } from './stubs.js';
import type { Subject } from './subject.js';
import type { Case, Suite } from './suite.js';

/** What a call is told that would have left the trial. */
export const NOT_STUBBED = 'This tool reaches outside the eval. Give it a stub, or list it under `live`';

/** One trial's own world, with the case's fixtures in it. */
export interface Stage {
  reach: Runtime;
  agent: string;
  workspace: string;
  /** The case, with the address of its pages filled in. */
  case: Case;
  stubs: Tool[];
}

/** Sets up a stage for a case, and takes it down afterwards. */
export async function withStage<T>(
  subject: Subject,
  suite: Suite,
  written: Case,
  work: (stage: Stage) => Promise<T>,
): Promise<T> {
  const { host, placed, close } = await serveSite(written);
  const stubs = Object.entries(placed.stubs ?? {}).map(([name, stub]) => stubTool(name, stub, subject.tools.get(name)));
  const isReal = (name: string): boolean => !stubs.some((stub) => stub.name === name);
  const isLive = (name: string): boolean => suite.live.some((pattern) => fits(pattern, name));
  const isBarred = (name: string): boolean => subject.isOutside(name) && isReal(name) && !isLive(name);
  const options: RuntimeOptions = {
    ...subject.options,
    agents: agentsFor(subject, placed),
    tools: [...(subject.options.tools ?? []).filter(({ name }) => isReal(name)), ...stubs],
    network: { public: false, ...suite.network, allow: [host, ...(suite.network.allow ?? [])] },
    hooks: barring(isBarred, subject.options.hooks),
  };

  return withScratchRuntime(options, async (reach, workspace) => {
    await furnish(reach, workspace, placed);
    return work({ reach, agent: subject.agent, workspace, case: placed, stubs });
  }).finally(close);
}

async function furnish(reach: Runtime, workspace: string, { files = {}, knowledge = {}, memory }: Case): Promise<void> {
  await writeFiles(workspace, files);
  for (const [collection, documents] of Object.entries(knowledge)) {
    const folder = join(dirname(workspace), 'knowledge', collection);
    await writeFiles(folder, documents);
    await reach.knowledge.add({ collection, sources: [folder] });
  }
  for (const text of Array.isArray(memory) ? memory : []) await reach.memory.add({ user: 'local', text });
}

async function writeFiles(folder: string, files: Record<string, string>): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
}

function agentsFor(
  { options, agent, held }: Subject,
  { tools, stubs, memory, knowledge = {} }: Case,
): Record<string, AgentOptions> {
  // An agent's own network rules name real hosts, and would shut out the case's pages.
  const agents = Object.fromEntries(Object.entries(options.agents).map(([name, { network, ...each }]) => [name, each]));
  const own: AgentOptions = agents[agent] ?? {};
  const given = [...new Set([...(tools ?? held), ...Object.keys(stubs ?? {})])];
  const changed = tools !== undefined || given.length > held.length;
  const remembers = memory === undefined ? own.memory : memory !== false && (own.memory || true);
  const collections = [...new Set([...(own.knowledge ?? []), ...Object.keys(knowledge)])];
  return {
    ...agents,
    [agent]: { ...own, tools: changed ? given : own.tools, memory: remembers, knowledge: collections },
  };
}

function barring(isBarred: (name: string) => boolean, hooks: Hooks = {}): Hooks {
  return {
    ...hooks,
    beforeTool: (call) => (isBarred(call.name) ? { deny: NOT_STUBBED } : hooks.beforeTool?.(call)),
  };
}

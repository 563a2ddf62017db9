import type { z } from 'zod';
import type { AgentOptions } from '../../index.js';
import type { Report } from '../report.js';
import { builtInTool, suppliedTool, type ToolNames } from '../tool-names.js';
import { type Member, memberSchema, type Written } from './crew.js';

/** A `{name}` that CrewAI fills in from the crew's inputs. */
export const PLACEHOLDER = /\{([A-Za-z_][\w-]*)\}/;

const PERSONA = ['role', 'goal', 'backstory'] as const;

const BUILT_IN = new Map(
  Object.entries({
    web_search: 'SerperDevTool BraveSearchTool TavilySearchTool EXASearchTool',
    webpage_to_markdown: 'ScrapeWebsiteTool JinaScrapeWebsiteTool FirecrawlScrapeWebsiteTool',
    read_file: 'FileReadTool',
    write_file: 'FileWriterTool',
    list_files: 'DirectoryReadTool',
  }).flatMap(([ours, theirs]) => theirs.split(' ').map((name) => [name, ours])),
);

/** Keys without which a task would give what its author meant to rule out. */
const CHECKS = ['guardrail', 'guardrails', 'condition'];

/** Reads the keys of a crew, agent or task, and reports each that is set and does not carry over. */
export function understood<S extends z.ZodObject>(
  report: Report,
  node: string,
  schema: S,
  written: Written,
): z.output<S> {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  const others = Object.keys(written).filter(
    (key) => !(key in schema.shape) && key !== 'verbose' && isSet(written[key]),
  );
  const check = others.find((key) => CHECKS.includes(key));
  if (check) throw new Error(`Its ${check} cannot be converted. Import it without, and add a \`decision\` node.`);
  if (others.length > 0) report.note(node, `These settings are left out: ${others.join(', ')}.`);
  return schema.parse(written);
}

/** A crew's agents as ours. */
export class Team {
  readonly agents: Record<string, AgentOptions> = {};
  readonly #members = new Map<string, Member>();
  readonly #report: Report;
  readonly #toolNames: ToolNames;

  constructor(report: Report, toolNames: ToolNames) {
    this.#report = report;
    this.#toolNames = toolNames;
  }

  /** An agent that a manager instructs gets no inputs of its own, so its placeholders are put into words. */
  add(name: string, written: Written, isManaged: boolean): void {
    const member = understood(this.#report, name, memberSchema, written);
    const { llm, max_iter: steps, max_execution_time: seconds } = member;
    if (llm) this.#report.needModel(name, llm);
    const fixed = PERSONA.filter((key) => member[key] && (isManaged || !PLACEHOLDER.test(member[key])));
    const inWords = (text: string): string => text.replace(new RegExp(PLACEHOLDER, 'g'), 'the given $1');
    this.#members.set(name, member);
    this.agents[name] = {
      ...Object.fromEntries(fixed.map((key) => [key, inWords(member[key])])),
      tools: this.#ours(name, member.tools),
      limits: steps || seconds ? { steps, seconds } : undefined,
    };
  }

  /** The agent that a task names, by its key or its role. */
  find(wanted: string): string | undefined {
    return this.#members.has(wanted) ? wanted : [...this.#members].find(([, { role }]) => role === wanted)?.[0];
  }

  /** Those parts of an agent's persona that hold placeholders, which each of its tasks has to fill in. */
  personaOf(name: string): string {
    const member = this.#members.get(name) as Member;
    const varying = PERSONA.filter((key) => PLACEHOLDER.test(member[key]));
    return varying.map((key) => `Your ${key}: ${member[key]}`).join('\n');
  }

  /** The tools for a task: its own, which its agent is then granted, or else that agent's. */
  toolsFor(task: string, agent: string, theirs: string[] = []): string[] {
    const tools =
      theirs.length > 0 ? this.#ours(task, theirs) : this.#ours(agent, this.#members.get(agent)?.tools ?? []);
    const options = this.agents[agent] as AgentOptions;
    options.tools = [...new Set([...(options.tools ?? []), ...tools])];
    return tools;
  }

  #ours(node: string, theirs: string[]): string[] {
    const names = theirs.map((name) => {
      if (Object.hasOwn(this.#toolNames, name)) return this.#toolNames[name] as string;
      const builtIn = BUILT_IN.get(name);
      if (!builtIn) return suppliedTool(this.#report, node, name, 'written in Python');
      this.#report.note(node, `${builtIn} stands in for ${name}, without any arguments that the Python gave it.`);
      return builtInTool(this.#report, node, builtIn);
    });
    return [...new Set(names)];
  }
}

import { z } from 'zod';

/** A switch as YAML 1.1 allows it, which includes `yes` and `no`. */
const flag = z.union([z.boolean(), z.stringbool()]).default(false);
const text = z
  .union([z.string(), z.number().transform(String)], "Expected a text. Write it in the crew's YAML or JSONC file")
  .transform((value) => value.trim());
const names = z.union([z.array(z.string()), z.string().transform((name) => [name])], 'Expected a list of names');
const llm = z.union([z.string(), z.object({ model: z.string() }).transform(({ model }) => model)]).optional();

/** One of a crew's agents. */
export const memberSchema = z.looseObject({
  role: text,
  goal: text.default(''),
  backstory: text.default(''),
  llm,
  tools: names.default([]),
  max_iter: z.int().positive().optional(),
  max_execution_time: z.number().positive().optional(),
});

/** One of a crew's tasks. */
export const jobSchema = z.looseObject({
  description: text,
  expected_output: text.default(''),
  agent: z.string().optional(),
  context: names.optional(),
  tools: names.optional(),
  async_execution: flag,
  human_input: flag,
  markdown: flag,
  /** CrewAI too reads a leading slash as the working folder. */
  output_file: z
    .string()
    .transform((path) => path.replace(/^\/+/, ''))
    .optional(),
});

/** What holds for a whole crew. */
export const settingsSchema = z.looseObject({
  name: z.string(),
  process: z.enum(['sequential', 'hierarchical']).default('sequential'),
  manager_agent: z.string().optional(),
  manager_llm: llm,
  inputs: z.record(z.string(), z.json()).default({}),
});

/** An agent's keys, as they are understood. */
export type Member = z.output<typeof memberSchema>;

/** A task's keys, as they are understood. */
export type Job = z.output<typeof jobSchema>;

/** The keys of a crew, an agent or a task, as they were written. */
export type Written = Record<string, unknown>;

/** A crew as it was read, in either layout. */
export interface Crew {
  settings: Written;
  agents: Map<string, Written>;
  /** In the order in which they run. */
  tasks: Map<string, Written>;
  /** Where a task's missing keys are to be filled in. */
  tasksFile: string;
}

import { ReachError } from '../base/error.js';
import { faultsOf, type Means } from '../orchestration/workflow/check.js';
import { type Definition, type WorkflowOptions, workflowSchema } from '../orchestration/workflow/schema.js';
import { isModule } from './load.js';
import { check } from './parse.js';
import type { YamlFile } from './yaml-file.js';

/** A workflow that is known to be sound, as written and as parsed. */
export interface LoadedWorkflow {
  written: WorkflowOptions;
  definition: Definition;
}

/** Reads and checks a workflow file. `${NAME}` is not filled in, since every task stores its workflow. */
export async function readWorkflow(file: string, means?: Means): Promise<LoadedWorkflow> {
  const yaml = await readYaml(file);
  const written = yaml.valid(workflowSchema);
  const definition = workflowSchema.parse(written);
  const [fault] = faultsOf(definition, means);
  if (fault) throw yaml.errorAt(fault.path, fault.message, fault.hint);
  return { written, definition };
}

/** Checks a workflow that is written within an agent, in code or in `configFile`. */
export async function checkWorkflow(
  written: WorkflowOptions,
  { agent, configFile, means }: { agent?: string; configFile?: string; means?: Means } = {},
): Promise<LoadedWorkflow> {
  const checked = check(workflowSchema, written);
  const [fault] = 'value' in checked ? faultsOf(checked.value, means) : [checked];
  if (!fault) return { written, definition: (checked as { value: Definition }).value };

  const { path, message, hint } = fault;
  if (agent && configFile && !isModule(configFile)) {
    throw (await readYaml(configFile)).errorAt(['agents', agent, 'workflow', ...path], message, hint);
  }
  const where = `In the workflow${agent ? ` of "${agent}"` : ''}, at ${path.join('.') || 'its top'}`;
  throw new ReachError({ code: 'invalid_config', message: `${where}: ${message}`, hint });
}

async function readYaml(file: string): Promise<YamlFile> {
  return (await import('./yaml-file.js')).YamlFile.read(file);
}

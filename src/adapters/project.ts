import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { messageOf, ReachError } from '../base/error.js';
import type { Json } from '../base/json.js';
import { type AgentOptions, inspectWorkflow, type WorkflowOptions } from '../index.js';
import type { Report } from './report.js';
import { mapTexts } from './spelling.js';

/** The file that holds a project's workflow. */
export const WORKFLOW_FILE = 'workflow.yaml';

/** A node of a workflow, as it is written. */
export type Step = { kind: string } & Record<string, unknown>;

/** The nodes of a workflow or body, by name. */
export type Steps = Record<string, Step>;

/** What an importer makes. */
export interface Project {
  /** The agent to run. */
  agent: string;
  agents: Record<string, AgentOptions>;
  /** Where each secret may go. Its value comes from the environment variable of the same name. */
  secrets?: Record<string, { into: string[]; hosts: string[] }>;
  workflow?: { variables?: Record<string, Json>; remember?: string[]; nodes: Steps };
  report: Report;
}

/** What an import wrote, and what is left for the user. */
export interface Imported extends Pick<Report, 'unsupported' | 'needs' | 'notes'> {
  runnable: boolean;
  agent: string;
  config: string;
  files: string[];
}

/** Checks a project and writes it into a folder that is new or empty. */
export async function writeProject(project: Project, folder: string): Promise<Imported> {
  const { agent, report } = project;
  // As it will be read back, without the keys that are undefined.
  const workflow = project.workflow && (JSON.parse(JSON.stringify(project.workflow)) as WorkflowOptions);
  if (workflow) await inspectWorkflow(workflow).catch((error) => report.refuse(agent, error));
  const files = Object.entries({ 'reach.yaml': configOf(project), ...(workflow && { [WORKFLOW_FILE]: workflow }) });

  try {
    await mkdir(folder, { recursive: true });
    if ((await readdir(folder)).length > 0) throw new Error('it is not empty.');
    for (const [name, value] of files) {
      const text = stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });
      await writeFile(join(folder, name), text, { flag: 'wx' });
    }
  } catch (error) {
    const message = `Cannot write to ${folder}: ${messageOf(error)}`;
    throw new ReachError({ code: 'invalid_import', message, hint: 'Name a new folder with --out.' });
  }
  const paths = files.map(([name]) => join(folder, name));
  return { runnable: report.unsupported.length === 0, agent, config: paths[0] as string, files: paths, ...report };
}

function configOf({ agents, secrets = {} }: Project): object {
  const declared = Object.entries(secrets).map(([name, uses]) => [name, { value: `\${${name}}`, ...uses }]);
  return {
    // A `${NAME}` in someone else's prompt must not read this machine's environment.
    agents: mapTexts(agents, (text) => text.replace(/\$(?=\{[A-Za-z_]\w*(:-[^}]*)?\})/g, '$$$$')),
    secrets: declared.length > 0 ? Object.fromEntries(declared) : undefined,
  };
}

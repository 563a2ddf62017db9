import { type Project, WORKFLOW_FILE } from '../project.js';
import { parseYaml, readSource } from '../source-file.js';
import { fieldOf, identifierOf } from '../spelling.js';
import type { ToolNames } from '../tool-names.js';
import { basicApp } from './basic.js';
import { type DifyWorkflow, type Export, exportSchema } from './export.js';
import { Flow } from './flow.js';
import { secretsIn } from './secrets.js';

/** Converts the file that Dify exports for an app. Nothing in it is run. */
export async function convertDify(file: string, toolNames: ToolNames = {}): Promise<Project> {
  const flow = new Flow(toolNames);
  const hint = 'Give the YAML file that "Export DSL" saves in Dify.';
  const exported = flow.secrets.hide(await readSource(file, hint, (text) => parseYaml(text, exportSchema)));
  const agent = identifierOf(exported.app.name);
  const description = exported.app.description || undefined;
  const { report, secrets } = flow;
  try {
    const { workflow, ...options } = exported.workflow
      ? { workflow: workflowOf(flow, agent, exported, exported.workflow) }
      : basicApp(flow, agent, exported);
    const tools = [...flow.tools].filter((name) => name !== 'search_knowledge');
    const knowledge = flow.knowledge.size > 0 ? [...flow.knowledge] : undefined;
    const agents = { [agent]: { description, ...options, workflow: workflow && WORKFLOW_FILE, tools, knowledge } };
    return { agent, agents, workflow, secrets: secrets.declared, report };
  } catch (error) {
    const fail = `It was not converted. ${report.refuse(agent, error)}`;
    const workflow = { nodes: { unsupported: { kind: 'end', fail } } };
    return { agent, agents: { [agent]: { description, workflow: WORKFLOW_FILE } }, workflow, report };
  }
}

function workflowOf(flow: Flow, agent: string, { app, version }: Export, source: DifyWorkflow): Project['workflow'] {
  flow.noteFeatures(agent, source.features);
  if (app.mode === 'advanced-chat') flow.reply = flow.declare('reply', '');
  flow.firstTurn = /^0\.[0-3]\b/.test(version) ? 0 : 1;
  declareVariables(flow, source);
  const nodes = flow.convert(source.graph);
  const { variables, remember } = flow;
  return {
    variables: Object.keys(variables).length > 0 ? variables : undefined,
    remember: remember.length > 0 ? remember : undefined,
    nodes,
  };
}

function declareVariables(flow: Flow, source: DifyWorkflow): void {
  const environment = new Map<string, string>();
  for (const { name, value } of source.environment_variables) {
    // A secret stays in the text of the nodes that read it, by which it is known where it goes.
    const isInline = secretsIn(value).length > 0;
    environment.set(name, isInline ? JSON.stringify(value) : flow.declare(name, value));
    if (typeof value === 'string') flow.environment.set(name, value);
  }
  flow.readers.set('env', (name, ...rest) => {
    const expression = environment.get(name);
    return expression && fieldOf(expression, ...rest);
  });

  for (const { name: title, value, value_type: type } of source.conversation_variables) {
    const name = flow.declare(title, value);
    flow.remember.push(name);
    flow.assignable.set(`conversation.${title}`, { name, type });
    if (type.startsWith('array')) flow.lists.add(`conversation.${title}`);
  }
  flow.readers.set('conversation', (title, ...rest) => {
    const variable = flow.assignable.get(`conversation.${title}`);
    return variable && fieldOf(variable.name, ...rest);
  });
}

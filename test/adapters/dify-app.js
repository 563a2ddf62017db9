import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from 'agent-reach';
import { stringify } from 'yaml';
import { convertDify } from '#internal/adapters/dify/index.js';
import { writeProject } from '#internal/adapters/project.js';

export const MODEL = { provider: 'langgenius/openai/openai', name: 'gpt-4o', completion_params: { temperature: 0.2 } };

/** Dify's list of named selectors, from `{ name: 'node.field' }`. */
export const bind = (values) =>
  Object.entries(values).map(([variable, path]) => ({ variable, value_selector: path.split('.') }));

export const start = (...variables) => ({ type: 'start', variables });
export const field = (variable, type = 'text-input') => ({ variable, type, required: true });
export const end = (outputs) => ({ type: 'end', outputs: bind(outputs) });
export const answer = (text) => ({ type: 'answer', answer: text });
export const llm = (text, more) => ({ type: 'llm', model: MODEL, prompt_template: [{ role: 'user', text }], ...more });
export const plugin = (name, parameters = {}) => ({
  type: 'tool',
  provider_id: 'acme/office/office',
  tool_name: name,
  tool_parameters: Object.fromEntries(
    Object.entries(parameters).map(([key, value]) => [key, { type: 'mixed', value }]),
  ),
});
export const code = (source, values = {}, language = 'javascript') => ({
  type: 'code',
  code_language: language,
  code: source,
  variables: bind(values),
});

/** An export. Each path is written as `a > b:handle > c`; without any, the nodes run in order. */
export function app(nodes, paths = [Object.keys(nodes).join(' > ')], more = {}) {
  const edges = paths.flatMap((path) => {
    const stops = path.split(' > ').map((stop) => stop.split(':'));
    return stops.slice(1).map(([target], at) => ({ source: stops[at][0], sourceHandle: stops[at][1], target }));
  });
  const list = Object.entries(nodes).map(([id, { parentId, ...data }]) => ({
    id,
    parentId,
    data: { title: id, ...data },
  }));
  const mode = list.some(({ data }) => data.type === 'answer') ? 'advanced-chat' : 'workflow';
  return { version: '0.3.0', app: { name: 'demo', mode }, workflow: { graph: { nodes: list, edges }, ...more } };
}

/** Imports an export into a new folder under `scratch`. `config()` loads what was written. */
export async function importApp(scratch, exported, toolNames) {
  const folder = mkdtempSync(join(scratch, 'import-'));
  writeFileSync(join(folder, 'app.yml'), stringify(exported));
  const imported = await writeProject(await convertDify(join(folder, 'app.yml'), toolNames), join(folder, 'out'));
  return { ...imported, config: () => loadConfig(imported.config) };
}

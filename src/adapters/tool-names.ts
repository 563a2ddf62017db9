import type { Report } from './report.js';

/** Our name for each of their tools, as the user gave it. */
export type ToolNames = Readonly<Record<string, string>>;

/** Lists a tool that the user has to supply. Its name is marked, so that no built-in one is taken for it. */
export function suppliedTool(report: Report, node: string, theirs: string, origin: string): string {
  const name = `imported_${theirs.replace(/[^\w-]+/g, '_')}`;
  const hint = `It is ${origin}. Add a skill or MCP tool for it, and put its name in place of this, or import with --tool ${theirs}=NAME.`;
  report.need(node, { kind: 'tool', name, hint });
  return name;
}

/** Gives the name of a built-in tool, and lists what it needs in the config. */
export function builtInTool(report: Report, node: string, name: string): string {
  const hint = 'web_search needs a provider under `search` in reach.yaml.';
  if (name === 'web_search') report.need(node, { kind: 'config', name: 'search', hint });
  return name;
}

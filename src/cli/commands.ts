import type { Command } from 'commander';

/** A command's file gives it its arguments, subcommands and action. It is loaded only when the command is named. */
interface Entry {
  name: string;
  summary: string;
  load(): Promise<{ define(command: Command): void }>;
}

/** Every command, in the order of `reach --help`. */
export const COMMANDS: Entry[] = [
  entry('run', 'Run one task', () => import('./commands/run.js')),
  entry('chat', 'Talk to an agent, one task a message', () => import('./commands/chat.js')),
  entry('batch', 'Run a task for each row of a file', () => import('./commands/batch.js')),
  entry('tasks', 'Inspect and steer tasks', () => import('./commands/tasks.js')),
  entry('approvals', 'Answer the calls that wait for a person', () => import('./commands/approvals.js')),
  entry('tools', 'List, search and call tools, and see to MCP servers', () => import('./commands/tools.js')),
  entry('skills', 'List, test and make skills', () => import('./commands/skills.js')),
  entry('eval', 'Score an agent on a suite of cases, and compare runs', () => import('./commands/eval.js')),
  entry('usage', 'Show tokens and cost by user, agent, model, tool or day', () => import('./commands/usage.js')),
  entry('serve', 'Serve the agents over HTTP', () => import('./commands/serve.js')),
  entry('worker', "Run tasks from a cluster's queue", () => import('./commands/worker.js')),
  entry('mcp', 'Serve the agents to an MCP client, on stdio', () => import('./commands/mcp.js')),
  entry('keys', 'Make and revoke keys to the server', () => import('./commands/keys.js')),
  entry('workflow', 'Check and draw workflows', () => import('./commands/workflow.js')),
  entry('import', 'Convert a Dify app or a CrewAI crew', () => import('./commands/import.js')),
  entry('memory', 'See and change what is remembered of a user', () => import('./commands/memory.js')),
  entry('knowledge', 'Index and search documents', () => import('./commands/knowledge.js')),
  entry('policy', 'Say which rule decides a call', () => import('./commands/policy.js')),
  entry('profile', 'Keep what is known for certain of a user', () => import('./commands/profile.js')),
  entry('audit', 'List, verify, export and erase the record', () => import('./commands/audit.js')),
  entry('backup', 'Copy the store, keys, workspaces and eval runs', () => import('./commands/backup.js')),
  entry('migrate', 'Move the embedded store to PostgreSQL', () => import('./commands/migrate.js')),
  entry('init', 'Start a project in this folder', () => import('./commands/init.js')),
  entry('doctor', 'Check the config and this machine', () => import('./commands/doctor.js')),
];

function entry(name: string, summary: string, load: Entry['load']): Entry {
  return { name, summary, load };
}

import type { Command } from 'commander';
import { repeated, toolArguments } from '../options.js';
import { safeLine } from '../safe-text.js';
import { type RuntimeSession, withRuntime } from '../session.js';

interface ExplainOptions {
  agent?: string;
  user?: string;
  role?: string[];
  tainted?: boolean;
  input?: string;
}

/** `reach policy` */
export function define(policy: Command): void {
  policy
    .command('explain <tool> [arguments]')
    .description('Say what would be done with a call, and by which rule, without making it')
    .option('--agent <name>', 'the calling agent')
    .option('--user <id>', 'the user (default: local)')
    .option('--role <name>', 'a role that the request brings; may be repeated', repeated)
    .option('--tainted', 'as if the task had read untrusted content')
    .option('--input <text>', 'as if the user had said this')
    .action(withRuntime(explain));
}

async function explain(session: RuntimeSession<ExplainOptions>, tool: string, json = '{}'): Promise<void> {
  const args = toolArguments(json, 'policy explain');
  const { agent, user, role, tainted, input } = session.options;
  const explained = await session.reach.policy.explain({ tool, args, agent, user, roles: role, tainted, input });
  const { decision, reason, rule = 'none', ...facts } = explained;
  const lines = Object.entries({ rule, ...facts }).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  session.print(explained, [`${decision}: ${reason}`, ...lines].map(safeLine).join('\n  '));
}

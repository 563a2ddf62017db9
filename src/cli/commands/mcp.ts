import { once } from 'node:events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Command } from 'commander';
import { callerOf } from '../../server/auth.js';
import { checkChosen } from '../../server/chosen.js';
import { mcpServer } from '../../server/mcp/server.js';
import { type RuntimeSession, withRuntime } from '../session.js';

/** `reach mcp` */
export function define(command: Command): void {
  // A client starts this in any folder that it likes, so that folder is not opened to the agents.
  command
    .option('--user <id>', 'whose tasks they are (default: local)')
    .action(withRuntime(run, { project: undefined }));
}

async function run({ reach, options, signal }: RuntimeSession<{ user?: string }>): Promise<void> {
  const caller = callerOf({ user: options.user ?? 'local', roles: [], domains: [], backend: false });
  await checkChosen(reach);
  const served = serveStdio(() => mcpServer({ reach, caller }));
  await Promise.race([once(process.stdin, 'end'), once(signal, 'abort')]);
  await served.close();
}

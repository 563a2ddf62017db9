import { resolve } from 'node:path';
import type { Command } from 'commander';
import { safeLine } from '../safe-text.js';
import { type RuntimeSession, withRuntime } from '../session.js';

/** `reach backup` */
export function define(command: Command): void {
  command.argument('<folder>', 'a new or empty folder').action(withRuntime(run));
}

async function run(session: RuntimeSession, folder: string): Promise<void> {
  await session.reach.backup(folder);
  session.print(
    { folder: resolve(folder) },
    `Backed up to ${safeLine(folder)}. It holds the audit key and logins: keep it private.`,
  );
}

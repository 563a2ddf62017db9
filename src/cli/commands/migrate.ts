import type { Command } from 'commander';
import { EXIT } from '../exit.js';
import { safeLine } from '../safe-text.js';
import { action, type Session } from '../session.js';

/** `reach migrate` */
export function define(command: Command): void {
  command.addHelpText('after', '\nFirst stop whatever uses the store, and set `database` in the config.');
  command.action(action(run));
}

async function run(session: Session): Promise<void> {
  const [{ loadConfig }, { migrate }] = await Promise.all([
    import('../../index.js'),
    import('../../runtime/wiring/store.js'),
  ]);
  const moved = await migrate(await loadConfig(session.options.config));
  await using reach = await session.openRuntime();
  const audit = await reach.audit.verify();
  if (!audit.ok) process.exitCode = EXIT.failed;

  const { tasks = 0, events = 0, memories = 0 } = moved.rows;
  const lines = [
    `Moved ${tasks} tasks, ${events} events and ${memories} memories to PostgreSQL.`,
    audit.ok ? 'The audit verifies.' : `The audit does not verify. See ${session.commandLine('audit verify')}`,
    `The old store is now ${safeLine(moved.retired)}. Delete it once you have a backup of the new one.`,
  ];
  session.print({ ...moved, audit }, lines.join('\n'));
}

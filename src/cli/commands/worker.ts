import type { Command } from 'commander';
import { usageError } from '../exit.js';
import { positiveInteger } from '../options.js';
import { action, type Session, stopRequest } from '../session.js';

interface Options {
  slots?: number;
}

/** `reach worker` */
export function define(command: Command): void {
  command
    .option('--slots <number>', 'how many tasks to run at once (default: limits.runningTasks)', positiveInteger)
    .action(action(run));
}

async function run(session: Session<Options>): Promise<void> {
  const stop = stopRequest();
  const { loadConfig } = await import('../../index.js');
  const { database, limits } = await loadConfig(session.options.config);
  if (database === undefined) {
    throw usageError(
      'A worker needs PostgreSQL.',
      'Set `database` in the config. On one machine, `reach serve` runs tasks.',
    );
  }
  const runningTasks = session.options.slots ?? limits?.runningTasks;
  const overrides = {
    origin: 'server',
    project: undefined,
    worker: true,
    limits: { ...limits, runningTasks },
  } as const;
  await using reach = await session.openRuntime(overrides);
  const { jsonLog, Monitor } = await import('../../server/monitor.js');
  new Monitor(reach, jsonLog(reach.serverConfig.log)).watchTasks();
  await reach.recover();
  session.print({ ready: true }, 'Agent-Reach is taking tasks from the queue.');

  await stop;
  await reach.close({ drainMs: reach.serverConfig.drainSeconds * 1000 });
}

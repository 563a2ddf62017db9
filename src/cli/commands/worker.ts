import { type Command, InvalidArgumentError } from 'commander';
import { deferred } from '../../base/deferred.js';
import { usageError } from '../exit.js';
import { action, type Session } from '../session.js';

interface Options {
  slots?: number;
}

/** `reach worker` */
export function define(command: Command): void {
  command
    .option('--slots <number>', 'how many tasks to run at once (default: limits.runningTasks)', slots)
    .action(action(run));
}

async function run(session: Session<Options>): Promise<void> {
  const stop = deferred<unknown>();
  // A repeat is ignored, because npm passes on a signal that we also get.
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, stop.resolve);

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
  const [{ jsonLog }, { Monitor }] = await Promise.all([
    import('../../server/handler.js'),
    import('../../server/monitor.js'),
  ]);
  const monitor = new Monitor(reach, jsonLog(reach.serverConfig.log));
  reach.activity.listen((event, task) => monitor.committed(event, task));
  await reach.recover();
  session.print({ ready: true }, 'Agent-Reach is taking tasks from the queue.');

  await stop.promise;
  await reach.close({ drainMs: reach.serverConfig.drainSeconds * 1000 });
}

function slots(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Expected a whole number from 1.');
  return Number(value);
}

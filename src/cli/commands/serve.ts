import { type Command, InvalidArgumentError } from 'commander';
import { deferred } from '../../base/deferred.js';
import type { Runtime } from '../../index.js';
import { action, type Session } from '../session.js';

interface Options {
  host?: string;
  port?: number;
  worker: boolean;
}

/** `reach serve` */
export function define(command: Command): void {
  command
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <number>', 'the port, or 0 for any free one (default: 7700)', port)
    .option('--no-worker', 'with `database`, leave running tasks to `reach worker`')
    .action(action(run));
}

async function run(session: Session<Options>): Promise<void> {
  const stop = deferred<unknown>();
  // A repeat is ignored, because npm passes on a signal that we also get.
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, stop.resolve);

  const { serve } = await import('../../server/index.js');
  const role = session.options.worker ? {} : { worker: false };
  await using reach = await session.openRuntime({ origin: 'server', project: undefined, ...role });
  const server = await serve(reach, session.options);
  const key = await firstKey(reach);
  session.print({ url: server.url, key }, greeting(session, server.url, key));

  await stop.promise;
  await server.close();
}

/** The secret of a new admin key, if there is no other way in. */
async function firstKey({ keys }: Runtime): Promise<string | undefined> {
  if (process.env.REACH_API_KEY || (await keys.list()).length > 0) return undefined;
  return (await keys.create({ user: 'local', roles: ['admin'], name: 'first start' })).secret;
}

function greeting(session: Session, url: string, key: string | undefined): string {
  const ready = `Agent-Reach is serving at ${url}`;
  if (key === undefined) return ready;
  return [
    ready,
    `Your admin key, shown this once: ${key}`,
    `Sign in to the console: ${url}/#key=${key}`,
    `Make keys for others: ${session.commandLine('keys create --user NAME')}`,
  ].join('\n');
}

function port(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('Expected 0 to 65535.');
  return Number(value);
}

import type { Command } from 'commander';
import type { Runtime } from '../../index.js';
import { between } from '../options.js';
import { action, type Session, stopRequest } from '../session.js';

interface Options {
  host?: string;
  port?: number;
  worker: boolean;
}

/** `reach serve` */
export function define(command: Command): void {
  command
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <number>', 'the port, or 0 for any free one (default: 7700)', between(0, 65_535))
    .option('--no-worker', 'with `database`, leave running tasks to `reach worker`')
    .action(action(run));
}

async function run(session: Session<Options>): Promise<void> {
  const stop = stopRequest();
  const { serve } = await import('../../server/index.js');
  const role = session.options.worker ? {} : { worker: false };
  await using reach = await session.openRuntime({ origin: 'server', project: undefined, ...role });
  const server = await serve(reach, session.options);
  const key = await firstKey(reach);
  session.print({ url: server.url, key }, greeting(session, server.url, key));

  await stop;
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

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { spawn as spawnCommand } from 'cross-spawn';
import { within } from '../../base/within.js';
import type { Child, Ending } from '../../sandbox/launcher.js';
import type { McpServerConfig } from '../config.js';

const GRACE_MS = 2000;
const isWindows = process.platform === 'win32';

/** Waits for its input to close, which happens however this process ends, and then ends the group that it is given. */
const REAPER = 'read _; kill -TERM "-$1" && sleep 2; kill -KILL "-$1"';

/**
 * Starts a server outside any sandbox, with only a few of this process's variables. It leads a group of its own,
 * because behind `npx` or `uvx` the real server is a grandchild.
 */
export async function spawnServer({ command = '', args, env }: McpServerConfig, cwd: string): Promise<Child> {
  const environment = { ...getDefaultEnvironment(), ...env };
  const server = spawnCommand(command, args, { cwd, env: environment, detached: !isWindows, windowsHide: true });
  await once(server, 'spawn');
  const [stdin, stdout, stderr] = server.stdio as unknown as [Writable, Readable, Readable];
  for (const emitter of [server, stdin]) emitter.on('error', () => {});
  const reaper = isWindows ? undefined : startReaper(server);

  const closed = new Promise((resolve) => server.once('close', resolve));
  let stop = (): void => {};
  const leaving = new Promise((resolve) => {
    server.once('exit', resolve);
    stop = (): void => resolve(undefined);
  });
  const ended = leaving.then(async (): Promise<Ending> => {
    endTree(server, 'SIGTERM');
    await within(GRACE_MS, closed);
    endTree(server, 'SIGKILL');
    // What has left the group may still hold the pipes.
    await within(GRACE_MS, closed);
    for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
    if (reaper?.kill('SIGKILL')) await once(reaper, 'exit');
    return { exitCode: server.exitCode ?? 1 };
  });
  return { stdin, stdout, stderr, ended, stop };
}

function startReaper({ pid }: ChildProcess): ChildProcess {
  const reaper = spawn('/bin/sh', ['-c', REAPER, 'sh', `${pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  return reaper.on('error', () => {});
}

function endTree({ pid, exitCode }: ChildProcess, signal: NodeJS.Signals): void {
  if (isWindows) {
    if (exitCode === null) spawn('taskkill', ['/pid', `${pid}`, '/T', '/F'], { stdio: 'ignore' }).on('error', () => {});
    return;
  }
  try {
    process.kill(-(pid as number), signal);
  } catch {
    // Nothing of the group is left.
  }
}

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync, readlinkSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import type { Duplex } from 'node:stream';
import { messageOf, ReachError } from '../../base/error.js';
import { collect } from '../collect.js';
import { type Child, type Launch, type Launcher, supervise } from '../launcher.js';
import { DEFAULT_LIMITS, type Limits, MB } from '../limits.js';
import type { Mount } from '../mounts.js';
import { OWN_CODE } from '../own-code.js';
import type { System } from './system.js';
import { passedLimit } from './watchdog.js';

const ISOLATION = '--unshare-all --unshare-user --disable-userns --die-with-parent --new-session --cap-drop ALL';
const WATCH_EVERY_MS = 100;

/** The descriptors after stdio. Any that follow are repositories. */
const FD = { options: 3, info: 4, relay: 5, repositories: 6 };

/** The process tier: Linux namespaces by bubblewrap, with the host's own software. */
export class Bubblewrap implements Launcher {
  readonly #system: System;

  constructor(system: System) {
    this.#system = system;
  }

  async check(): Promise<string> {
    const limits = DEFAULT_LIMITS;
    const { exitCode, stdout, stderr } = await this.launch({ argv: ['true'], env: {}, mounts: [], folder: '/', limits })
      .then((child) => collect(child, undefined, limits))
      .catch((error) => ({ exitCode: 1, stdout: '', stderr: messageOf(error) }));
    if (exitCode === 0) return 'bubblewrap';
    throw new ReachError({
      code: 'sandbox_unavailable',
      message: `The process sandbox does not work here (${(stderr || stdout).trim()}).`,
      hint: 'On Linux, install bubblewrap 0.8 or later and util-linux, and allow user namespaces.',
    });
  }

  async launch(launch: Launch): Promise<Child> {
    const holder = this.#spawn(launch);
    await once(holder, 'spawn');
    const pipes = holder.stdio as unknown as Duplex[];
    const init = initPid(pipes[FD.info] as Duplex);
    // Ending a namespace's first process ends them all, and bubblewrap waits for that.
    const child = supervise(holder, launch.limits, () => void init.then((pid) => pid && kill(pid)));
    launch.proxy?.(pipes[FD.relay] as Duplex);

    const watchdog = setInterval(async () => {
      const limit = passedLimit(await init, launch.limits);
      if (limit) child.stop(limit);
    }, WATCH_EVERY_MS);
    holder.on('exit', () => clearInterval(watchdog));
    return child;
  }

  #spawn(launch: Launch): ChildProcess {
    const repositories: number[] = [];
    try {
      const options = this.#options(launch, repositories);
      const relay = launch.proxy ? ['node', `${OWN_CODE}/proxy/relay.js`, String(FD.relay)] : [];
      const argv = ['--args', String(FD.options), '--', ...prlimit(launch.limits), ...relay, ...launch.argv];
      const holder = spawn('bwrap', argv, {
        env: { PATH: process.env.PATH },
        stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe', launch.proxy ? 'pipe' : 'ignore', ...repositories],
        detached: true,
      });
      if (holder.pid === undefined) return holder;
      // Bubblewrap is still waiting for its options, so everything that it starts inherits this.
      setPriority(holder.pid, Math.max(10, getPriority()));
      (holder.stdio[FD.options] as Duplex).on('error', () => {}).end(`${options.join('\0')}\0`);
      return holder;
    } finally {
      for (const fd of repositories) closeSync(fd);
    }
  }

  /** These go through a pipe, because they hold secrets and the host's paths. */
  #options({ env, mounts, folder, limits }: Launch, repositories: number[]): string[] {
    const scratch = (at: string): string[] => ['--size', String(limits.memoryMb * MB), '--tmpfs', at];
    const all = [...this.#system.mounts, ...mounts];
    const emptied = all.filter(({ kind }) => kind === 'no-folder').map(({ at }) => at);
    return [
      ISOLATION.split(' '),
      ['--hostname', 'sandbox', '--info-fd', String(FD.info), '--chdir', folder, '--proc', '/proc', '--dev', '/dev'],
      scratch('/tmp'),
      scratch('/dev/shm'),
      ...this.#system.links.map((link) => ['--symlink', ...link]),
      ...all.map((mount) => mountOptions(mount, repositories)),
      ...['/', '/dev', ...emptied].map((at) => ['--remount-ro', at]),
      ...Object.entries({ PATH: this.#system.path, ...env }).map((variable) => ['--setenv', ...variable]),
    ].flat();
  }
}

function mountOptions(mount: Mount, repositories: number[]): string[] {
  switch (mount.kind) {
    case 'writable':
      return ['--bind', mount.from, mount.at];
    case 'read-only':
      return ['--ro-bind', mount.from, mount.at];
    case 'no-folder':
      return ['--tmpfs', mount.at];
    case 'no-file':
      return ['--ro-bind', '/dev/null', mount.at];
    case 'empty-file':
      return ['--dev-bind', '/dev/null', mount.at];
    case 'repository': {
      const fd = openSync(mount.from, constants.O_RDONLY | constants.O_DIRECTORY);
      const inside = FD.repositories + repositories.push(fd) - 1;
      const isUnmoved = readlinkSync(`/proc/self/fd/${fd}`) === mount.from;
      if (!isUnmoved) throw new Error('The workspace changed while the sandbox was starting.');
      return ['--ro-bind-fd', String(inside), mount.at];
    }
  }
}

/** Memory and processes are set above their limits, as address space and threads count here too. */
function prlimit({ seconds, memoryMb, processes, fileMb }: Limits): string[] {
  const cpu = Number.isFinite(seconds) ? [`--cpu=${Math.ceil(seconds)}:${Math.ceil(seconds) + 1}`] : [];
  const sizes = [`--data=${(memoryMb + 1024) * MB}`, `--fsize=${fileMb * MB}`];
  return ['prlimit', ...cpu, ...sizes, `--nproc=${processes * 16}`, '--core=0', '--'];
}

/** The host's id for the sandbox's first process, or 0 if there never was one. */
function initPid(info: Duplex): Promise<number> {
  let text = '';
  info.on('data', (chunk) => {
    text += chunk;
  });
  return new Promise((resolve) => info.on('close', () => resolve(Number(/"child-pid": (\d+)/.exec(text)?.[1] ?? 0))));
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}

import type { ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import type { Duplex, Readable, Writable } from 'node:stream';
import type { Failure } from '../base/error.js';
import { breach, type Limit, type Limits } from './limits.js';
import type { Mount } from './mounts.js';

/** A program with everything decided, ready for either of the tiers that run programs. */
export interface Launch {
  argv: string[];
  env: Record<string, string>;
  /** In order: a later one covers an earlier one. */
  mounts: Mount[];
  /** The working folder, inside. */
  folder: string;
  limits: Limits;
  image?: string;
  /** Serves the sandbox's connections, given the channel to its relay. Without it there is no network. */
  proxy?(channel: Duplex): void;
}

/** How a program ended. */
export interface Ending {
  /** As a shell gives it: 128 and the signal's number if it was killed. */
  exitCode: number;
  /** The limit that ended it, if one did. */
  stopped?: Failure;
}

/** A running program. Read `stdout` and `stderr` from the start, or it blocks once they are full. */
export interface Child {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Resolves once nothing of the sandbox is left. Never rejects. */
  ended: Promise<Ending>;
  /** Kills the program and all that it started. */
  stop(because?: Limit): void;
}

/** A tier that runs programs. */
export interface Launcher {
  /** Names what the tier runs on, or throws `sandbox_unavailable` with what to install. */
  check(): Promise<string>;
  launch(launch: Launch): Promise<Child>;
}

const { SIGKILL, SIGXCPU, SIGXFSZ } = constants.signals;

/** The kernel enforces these limits by a signal. A kill that is not ours is for memory. */
const LIMIT_BY_EXIT_CODE = new Map<number, Limit>([
  [128 + SIGXCPU, 'seconds'],
  [128 + SIGXFSZ, 'fileMb'],
  [128 + SIGKILL, 'memoryMb'],
]);

/** Makes a `Child` of the process that holds a sandbox, and holds it to its time limit. */
export function supervise(holder: ChildProcess, limits: Limits, kill: () => void): Child {
  const [stdin, stdout, stderr] = holder.stdio as unknown as [Writable, Readable, Readable];
  let stopping: { because?: Limit } | undefined;
  const stop = (because?: Limit): void => {
    if (stopping || holder.exitCode !== null || holder.signalCode !== null) return;
    stopping = { because };
    kill();
    // The holder cannot end while output that nobody wants any more is waiting to be read.
    stdout.resume();
    stderr.resume();
  };
  const timer = Number.isFinite(limits.seconds) ? setTimeout(stop, limits.seconds * 1000, 'seconds') : undefined;
  // A program may end without reading its input.
  for (const pipe of holder.stdio) pipe?.on('error', () => {});

  const ended = new Promise<Ending>((resolve) => {
    holder.on('close', (code, signal) => {
      clearTimeout(timer);
      const exitCode = code ?? 128 + constants.signals[signal ?? 'SIGKILL'];
      const limit = stopping ? stopping.because : LIMIT_BY_EXIT_CODE.get(exitCode);
      resolve(limit ? { exitCode, stopped: breach(limit, limits) } : { exitCode });
    });
  });
  return { stdin, stdout, stderr, ended, stop };
}

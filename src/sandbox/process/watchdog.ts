import { readdirSync, readFileSync, statSync } from 'node:fs';
import type { Limit, Limits } from '../limits.js';

/**
 * The limit, if any, that a sandbox's processes pass between them. The kernel's own limits count each process
 * alone, miss shared memory and let root start any number, so they are only the backstop between two looks.
 */
export function passedLimit(initPid: number, limits: Limits): Limit | undefined {
  const proc = `/proc/${initPid}/root/proc`;
  const pids = processesIn(proc);
  if (pids.length > limits.processes) return 'processes';
  const kilobytes = pids
    .flatMap((pid) => [...read(`${proc}/${pid}/status`).matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm)])
    .reduce((sum, [, amount]) => sum + Number(amount), 0);
  return kilobytes > limits.memoryMb * 1024 ? 'memoryMb' : undefined;
}

/** A process may end at any moment, and then counts as nothing. */
function read(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}

function processesIn(proc: string): string[] {
  try {
    // Until the sandbox has its own root, this is still the host's /proc.
    if (statSync(proc).dev === statSync('/proc').dev) return [];
    return readdirSync(proc).filter((name) => /^\d+$/.test(name) && name !== '1');
  } catch {
    return [];
  }
}

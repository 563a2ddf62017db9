import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf, ReachError } from '../../base/error.js';
import { excerpt } from '../../base/text.js';

const PATIENCE_MS = 20_000;

/** A container engine that answers. */
export interface Engine {
  /** Its CLI, with any global options. */
  command: readonly string[];
  kind: 'podman' | 'docker';
  /** It runs as an ordinary user, who is root in its containers. */
  rootless: boolean;
}

/** Runs one of the engine's own commands and gives what it prints. */
export async function ask([cli = '', ...options]: readonly string[], ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(cli, [...options, ...args], { timeout: PATIENCE_MS });
  return stdout;
}

/** The configured engine, or else the first of podman and docker that works. */
export async function findEngine(configured?: readonly string[]): Promise<Engine> {
  const causes: string[] = [];
  for (const command of configured ? [configured] : [['podman'], ['docker']]) {
    try {
      const info = JSON.parse(await ask(command, 'info', '--format', '{{json .}}'));
      if (info.host) return { command, kind: 'podman', rootless: info.host.security.rootless };
      if (info.ServerErrors) throw new Error(info.ServerErrors[0]);
      return { command, kind: 'docker', rootless: String(info.SecurityOptions).includes('rootless') };
    } catch (error) {
      causes.push(excerpt(messageOf(error), 200));
    }
  }
  throw new ReachError({
    code: 'sandbox_unavailable',
    message: `The container sandbox does not work here (${causes.join('; ')}).`,
    hint: 'Install podman or Docker and start it.',
  });
}

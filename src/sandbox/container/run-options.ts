import type { Launch } from '../launcher.js';
import { MB } from '../limits.js';
import type { Mount } from '../mounts.js';
import type { Engine } from './engine.js';

const ISOLATION = '--rm --interactive --read-only --cap-drop=ALL --security-opt=no-new-privileges --log-driver=none';

/** Docker copies these from its own config into every container, credentials included. */
const PROXY_VARIABLES = ['HTTP', 'HTTPS', 'FTP', 'ALL', 'NO'].flatMap((kind) => [
  `${kind}_PROXY`,
  `${kind.toLowerCase()}_proxy`,
]);

/** The options of `run` that confine a launch: all but its name, network, environment and image. */
export function runOptions({ limits, mounts, folder, env }: Launch, engine: Engine): string[] {
  const { memoryMb, processes, fileMb, seconds } = limits;
  const repositories = mounts.filter(({ kind }) => kind === 'repository');
  const shown = mounts.filter(({ at }) => !repositories.some((repository) => at.startsWith(`${repository.at}/`)));
  return [
    ...ISOLATION.split(' '),
    ...userOptions(engine),
    ...(engine.kind === 'podman' ? podmanOptions(seconds) : []),
    ...PROXY_VARIABLES.filter((name) => !(name in env)).map((name) => `--env=${name}=`),
    '--pull=never',
    `--workdir=${folder}`,
    `--memory=${memoryMb}m`,
    `--memory-swap=${memoryMb}m`,
    '--cpus=1',
    // Threads count here, and a runtime such as Node starts a dozen.
    `--pids-limit=${processes + 32}`,
    `--ulimit=fsize=${fileMb * MB}`,
    '--ulimit=core=0',
    // Ends a busy loop even if the runtime has been killed.
    ...(Number.isFinite(seconds) ? [`--ulimit=cpu=${Math.ceil(seconds) + 5}`] : []),
    `--tmpfs=/tmp:rw,exec,mode=1777,size=${memoryMb}m`,
    // An engine takes one mount for each path.
    ...new Map(
      shown.map((mount) => [mount.at, `--mount=${mountFields(mount, engine).map(quoted).join(',')}`]),
    ).values(),
  ];
}

/** Whatever the image says, files in the workspace must belong to the user who runs the runtime. */
function userOptions({ rootless }: Engine): string[] {
  if (rootless) return ['--user=0:0'];
  return process.getuid ? [`--user=${process.getuid()}:${process.getgid?.()}`] : [];
}

function podmanOptions(seconds: number): string[] {
  // Ends the container even if the runtime has been killed.
  const timeout = Number.isFinite(seconds) ? [`--timeout=${Math.ceil(seconds) + 5}`] : [];
  // Podman's own defaults are higher than some hosts allow, and then nothing starts.
  const ulimits = ['--ulimit=nofile=4096', '--ulimit=nproc=4096'];
  return ['--http-proxy=false', '--read-only-tmpfs=false', '--image-volume=ignore', ...ulimits, ...timeout];
}

function mountFields(mount: Mount, engine: Engine): string[] {
  const target = `target=${mount.at}`;
  switch (mount.kind) {
    case 'writable':
      return ['type=bind', `source=${mount.from}`, target];
    case 'read-only':
      return ['type=bind', `source=${mount.from}`, target, 'ro'];
    // An engine can mount only by name, so a repository is hidden instead.
    case 'repository':
    case 'no-folder':
      // Unless told not to, podman fills the cover with a copy of what it covers.
      return ['type=tmpfs', target, 'ro', ...(engine.kind === 'podman' ? ['notmpcopyup'] : [])];
    case 'no-file':
    case 'empty-file':
      return ['type=bind', 'source=/dev/null', target, 'ro'];
  }
}

/** Engines read a mount as a line of CSV. */
function quoted(field: string): string {
  return /[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
}

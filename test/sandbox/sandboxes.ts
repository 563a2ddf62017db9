import { execFileSync } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { networkRules } from '#internal/sandbox/network/rules.js';
import { Sandboxes } from '#internal/sandbox/sandboxes.js';
import { makeProject } from './project.js';

/** Sandboxes over a new project, with `run`, `sh`, `node` and `evaluate` for its local user. */
export function makeSandboxes({ content, config, network = {}, tier, workspace } = {}) {
  const project = makeProject(content, { workspace });
  const sandboxes = new Sandboxes({ files: project.files, config, rulesOf: () => networkRules(network) });
  onTestFinished(() => sandboxes.close());
  const abort = new AbortController();
  setMaxListeners(0, abort.signal);
  const client = { ...project.caller(), sandbox: tier, signal: abort.signal };
  const run = (program) => sandboxes.run(program, client);
  return {
    ...project,
    sandboxes,
    abort,
    client,
    run,
    sh: (script, more) => run({ command: 'sh', args: ['-c', script], ...more }),
    node: (script, more) => run({ command: 'node', args: ['-e', script], ...more }),
    evaluate: (code, more) => sandboxes.evaluate({ code, now: 1e12, seed: 1, ...more }, client),
  };
}

/** A loopback server that answers with the request's path, and counts its connections. */
export async function startServer() {
  const server = createServer((request, response) => response.end(`served ${request.url}`)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const seen = { host: `127.0.0.1:${server.address().port}`, connections: 0, server };
  server.on('connection', () => seen.connections++);
  return seen;
}

/** These settings let podman run on any kernel, also inside another container. */
const PODMAN = ['podman', '--runtime=runc', '--cgroup-manager=cgroupfs', '--events-backend=file'];

/** A podman store of its own, with one image made of this machine's busybox and Node, so nothing is downloaded. */
export function makePodman(busybox) {
  const folder = mkdtempSync(join(tmpdir(), 'reach-podman-'));
  const root = join(folder, 'image');
  mkdirSync(join(root, 'bin'), { recursive: true });
  cpSync(realpathSync(busybox), join(root, 'bin/busybox'));
  const applets = execFileSync(busybox, ['--list'], { encoding: 'utf8' }).trim().split('\n');
  for (const name of applets.filter((name) => name !== 'busybox')) symlinkSync('busybox', join(root, 'bin', name));
  cpSync(process.execPath, join(root, 'bin/node'));
  const libraries = execFileSync('ldd', [process.execPath], { encoding: 'utf8' }).matchAll(/(\/\S+) \(/g);
  for (const [, path] of libraries) {
    const name = path.split('/').at(-1);
    cpSync(realpathSync(path), join(root, name.startsWith('ld-') ? path : `lib/${name}`));
  }

  const store = ['--root', join(folder, 'store'), '--runroot', join(folder, 'run')];
  const engine = [...PODMAN, ...store];
  const podman = (...args) =>
    execFileSync('podman', [...engine.slice(1), ...args], { encoding: 'utf8', stdio: 'pipe' });
  execFileSync('tar', ['-cf', join(folder, 'image.tar'), '-C', root, '.']);
  podman('import', join(folder, 'image.tar'), 'localhost/reach-test');
  return {
    config: { engine, images: { default: 'localhost/reach-test' } },
    containers: () => podman('ps', '--all', '--quiet').trim(),
    remove() {
      podman('rmi', '--all', '--force');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

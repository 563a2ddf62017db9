import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ReachError } from '../../base/error.js';
import { collect } from '../collect.js';
import { type Child, type Launch, type Launcher, supervise } from '../launcher.js';
import { DEFAULT_LIMITS } from '../limits.js';
import { OWN_CODE, ownCode } from '../own-code.js';
import { duplexOf } from '../proxy/splice.js';
import { ask, type Engine } from './engine.js';
import { runOptions } from './run-options.js';

const NODE = 'docker.io/library/node:26-slim';
const PYTHON = 'docker.io/library/python:3.15-slim';
const DEFAULT_IMAGES = new Map(Object.entries({ node: NODE, npm: NODE, npx: NODE }));

const REMOVE_ATTEMPTS = 50;

/** The container tier: podman or Docker, by their CLI. */
export class Containers implements Launcher {
  readonly #engine: Engine;
  readonly #images: Map<string, string>;
  readonly #present = new Set<string>();

  constructor(engine: Engine, images: Record<string, string> = {}) {
    this.#engine = engine;
    this.#images = new Map(Object.entries(images));
  }

  async check(): Promise<string> {
    const limits = DEFAULT_LIMITS;
    const child = await this.launch({ argv: ['true'], env: {}, mounts: [], folder: '/', limits });
    const { exitCode, stderr } = await collect(child, undefined, limits);
    if (exitCode === 0) return this.#engine.kind;
    throw unavailable(`${this.#engine.kind} cannot start a container (${stderr.trim()}).`, 'Repair its installation.');
  }

  async launch(launch: Launch): Promise<Child> {
    if (!launch.proxy) return this.#run(launch, 'none');

    // The program's image may hold nothing that could relay, so a second container lends it its loopback.
    const argv = ['node', `${OWN_CODE}/proxy/relay.js`];
    const limits = { ...DEFAULT_LIMITS, seconds: Infinity };
    const relay = await this.#run({ argv, env: {}, mounts: ownCode(), folder: '/', limits }, 'none');
    const endRelay = async (): Promise<void> => {
      relay.stop();
      await relay.ended;
    };
    try {
      await once(relay.stdout, 'readable');
      launch.proxy(duplexOf(relay.stdout, relay.stdin).on('error', () => {}));
      const child = await this.#run(launch, `container:${relay.name}`);
      return { ...child, ended: child.ended.finally(endRelay) };
    } catch (error) {
      await endRelay();
      throw error;
    }
  }

  async #run(launch: Launch, network: string): Promise<Child & { name: string }> {
    const [command = '', ...args] = launch.argv;
    const image = await this.#imageFor(command, launch.image);
    const name = `reach-${randomUUID()}`;
    const variables = environmentFile(launch.env);
    const folder = await mkdtemp(join(tmpdir(), 'reach-'));
    const cleanUp = (): Promise<void> => rm(folder, { recursive: true, force: true });
    try {
      await writeFile(join(folder, 'env'), variables);
      const [cli = '', ...global] = this.#engine.command;
      const own = [`--name=${name}`, `--network=${network}`, `--env-file=${join(folder, 'env')}`];
      const options = [...runOptions(launch, this.#engine), ...own, `--entrypoint=${command}`];
      // Podman leaves a marker file in its working folder when a container runs out of memory.
      const client = spawn(cli, [...global, 'run', ...options, '--', image, ...args], { detached: true, cwd: folder });
      await once(client, 'spawn');
      const child = supervise(client, launch.limits, () => void this.#remove(name, client));
      return { ...child, name, ended: child.ended.finally(cleanUp) };
    } catch (error) {
      await cleanUp();
      throw error;
    }
  }

  /** Killing the CLI would leave the container running, and it may not even exist yet, so this insists. */
  async #remove(name: string, client: ChildProcess): Promise<void> {
    for (let attempt = 0; attempt < REMOVE_ATTEMPTS && client.exitCode === null; attempt++) {
      await ask(this.#engine.command, 'kill', name).catch(() => {});
      await setTimeout(100, undefined, { ref: false });
    }
    if (client.exitCode !== null) return;
    await ask(this.#engine.command, 'rm', '--force', name).catch(() => {});
    client.kill('SIGKILL');
  }

  /** Images are never pulled unasked: that takes minutes, and chooses what code runs. */
  async #imageFor(command: string, own: string | undefined): Promise<string> {
    const image =
      own ?? this.#images.get(command) ?? this.#images.get('default') ?? DEFAULT_IMAGES.get(command) ?? PYTHON;
    if (this.#present.has(image)) return image;
    await ask(this.#engine.command, 'image', 'inspect', '--format={{.Id}}', '--', image).catch(() => {
      throw unavailable(`The image ${image} is not on this machine.`, `Run: ${this.#engine.kind} pull ${image}`);
    });
    this.#present.add(image);
    return image;
  }
}

/** Variables go in a private file: a command line is public, and the CLI's own environment would steer the CLI. */
function environmentFile(env: Record<string, string>): string {
  const lines = Object.entries(env).map(([name, value]) => {
    if (!/[\r\n]/.test(value)) return `${name}=${value}\n`;
    const message = `The variable ${name} has several lines, which a container cannot be given.`;
    throw new ReachError({ code: 'bad_command', message, hint: 'Encode it, for example as base64.' });
  });
  return lines.join('');
}

function unavailable(message: string, hint: string): ReachError {
  return new ReachError({ code: 'sandbox_unavailable', message, hint });
}

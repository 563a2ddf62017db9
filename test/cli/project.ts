import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scriptedServer } from 'agent-reach/testing';
import { expect, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { findProgram, needs } from '../support/needs.js';
import { replayProjectAtEnd } from '../support/replays.js';
import { scratchFolder } from '../support/runtime.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/**
 * A project folder to run `reach` in. With a `script`, its model is a scripted one; `config` is the rest of reach.yaml.
 * The command gets none of this process's environment, so no real key can leak into a test.
 */
export async function cliProject({ script = undefined, config = {}, files = {}, env = {}, replays = true } = {}) {
  const folder = scratchFolder();
  replayProjectAtEnd(folder, { env, replays });
  const write = (name, content) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  };

  const server = script && (await scriptedServer(script));
  if (server) onTestFinished(() => server.close());
  const settings = {
    ...(server && { providers: { test: { baseUrl: server.baseUrl } }, model: 'test/model' }),
    ...config,
  };
  if (Object.keys(settings).length > 0) write('reach.yaml', stringify(settings));
  for (const [name, content] of Object.entries(files)) write(name, content);

  const options = {
    cwd: folder,
    env: { PATH: process.env.PATH, REACH_CACHE: join(folder, '.cache'), REACH_EMBEDDER: 'none', ...env },
  };
  const start = (...args) => watched(spawn(process.execPath, [MAIN, ...args], options));
  const reach = (...args) => start(...args).finish();
  return {
    folder,
    server,
    write,
    read: (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : undefined),
    /** Starts `reach` without waiting for it. */
    start,
    /** Runs `reach` to its end, and gives `{ status, stdout, stderr }`. */
    reach,
    /** The same with `--json`, adding the parsed `json`. */
    async json(...args) {
      const result = await reach(...args, '--json');
      return { ...result, json: JSON.parse(result.stdout) };
    },
    /** Starts `reach` on a pseudo-terminal. Its `stdout` is then everything that the terminal received. */
    terminal(context, ...args) {
      needs(context, process.platform === 'linux' && findProgram('script'), "util-linux's script");
      const command = [process.execPath, MAIN, ...args].map((word) => `'${word}'`).join(' ');
      return watched(spawn('script', ['-qefc', `exec ${command}`, '/dev/null'], options));
    },
  };
}

function watched(child) {
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const ended = once(child, 'close').then(([status]) => ({ status, ...output }));
  onTestFinished(() => void child.kill('SIGKILL'));

  let seen = 0;
  return {
    child,
    output,
    ended,
    type: (keys) => child.stdin.write(keys),
    /** Waits for a text on stdout, after the one that was last waited for. */
    async sees(text) {
      await expect.poll(() => output.stdout.slice(seen)).toContain(text);
      seen = output.stdout.indexOf(text, seen) + text.length;
    },
    /** Ends stdin, after `input` if there is any, and waits for the exit. */
    finish(input?) {
      child.stdin.end(input);
      return ended;
    },
  };
}

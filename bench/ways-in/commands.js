// The ways that start a process for each piece of work.
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { FEATURES } from './jobs.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The `reach` command. */
export const REACH = here('../../dist/cli/main.js');

/** The options of Node that have a process write a profile into a folder, if there is one. */
export function profiled(folder) {
  return folder ? ['--cpu-prof', '--cpu-prof-dir', folder] : [];
}

/** The options of Node that have a process report its CPU. */
export function metered(profile) {
  return ['--import', here('meter.js'), ...profiled(profile)];
}

/** Runs programs in a project's folder, and adds up their CPU. */
function processes(config, profile) {
  let total = 0;
  async function run(...args) {
    const options = { cwd: dirname(config), stdio: ['ignore', 'pipe', 'pipe', 'pipe'] };
    const child = spawn(process.execPath, [...metered(profile), ...args], options);
    const [output, errors, cpuMs] = await Promise.all(child.stdio.slice(1).map((stream) => text(stream)));
    const result = JSON.parse(output || '{ "error": true }');
    if (result.error) throw new Error(errors);
    total += Number(cpuMs);
    return result;
  }
  return { run, startsAfresh: true, cpuMs: () => total, close() {} };
}

/** A script over the library. */
export function script(config, profile) {
  const { run, ...meter } = processes(config, profile);
  const methodOf = (job) => [job, (...args) => run(here('script.js'), config, job, JSON.stringify(args))];
  return { ...meter, ...Object.fromEntries(['task', ...Object.keys(FEATURES)].map(methodOf)) };
}

/** A command for each job. An approval takes two. */
export function cli(config, profile) {
  const { run, ...meter } = processes(config, profile);
  const reach = (...args) => run(REACH, '--json', ...args);
  return {
    ...meter,
    task: async (input, thread) => (await reach('run', input, ...(thread ? ['--thread', thread] : []))).output,
    async approve(input) {
      const { pending } = await reach('run', input);
      return (await reach('approvals', 'approve', pending[0].id)).output;
    },
    call: async (name, args) => (await reach('tools', 'call', name, JSON.stringify(args))).data,
    remember: (note) => reach('memory', 'add', note),
    recall: async (query) => (await reach('memory', 'search', query)).items,
    knowledge: async (query) => (await reach('knowledge', 'search', query)).items,
    trace: async (id) => (await reach('tasks', 'show', id)).trace,
    replay: (id) => reach('tasks', 'replay', id),
    export: (id) => reach('tasks', 'export', id),
    verify: () => reach('audit', 'verify'),
    list: async (limit) => (await reach('tasks', 'list', '--limit', limit)).items,
    usage: () => reach('usage'),
  };
}

/** A script that runs many tasks over the library. */
export function loop(config, profile) {
  const { run, ...meter } = processes(config, profile);
  return { ...meter, tasks: (...args) => run(here('script.js'), config, 'loop', JSON.stringify(args)) };
}

/** `reach batch`. */
export function batch(config, profile) {
  const { run, ...meter } = processes(config, profile);
  const [file, out] = ['rows.csv', 'results.jsonl'].map((name) => join(dirname(config), name));
  return {
    ...meter,
    async tasks(input, count) {
      writeFileSync(file, `input\n${`"${input}"\n`.repeat(count)}`);
      await run(REACH, '--json', 'batch', file, '--out', out, '--fresh');
      return readFileSync(out, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).output);
    },
  };
}

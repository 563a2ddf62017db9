// What one call costs on each tier, against the bare engine in the same run.
//   node bench/sandboxes.js [IMAGE [ENGINE…]]
// The container tier is measured if an image that has `true` is named, such as `busybox podman`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import { createRuntime } from 'agent-reach';
import { newQuickJSWASMModuleFromVariant } from 'quickjs-emscripten-core';
import { Files } from '#internal/sandbox/files/files.js';
import { Sandboxes } from '#internal/sandbox/sandboxes.js';

const [image, ...named] = process.argv.slice(2);
const engine = named.length > 0 ? named : ['podman'];
const BARE_BWRAP = '--unshare-all --die-with-parent --new-session --cap-drop ALL --ro-bind / / true'.split(' ');

const root = mkdtempSync(join(tmpdir(), 'reach-bench-'));
const folders = { data: join(root, 'data'), workspace: join(root, 'workspace'), workspaces: join(root, 'users') };
const files = new Files({ ...folders, skills: [] });
const sandboxes = new Sandboxes({ files, config: { container: { engine } }, rulesOf: () => [] });
const client = { user: 'local', workspace: folders.workspace, signal: new AbortController().signal };
const reach = await createRuntime(folders);
const quickjs = await newQuickJSWASMModuleFromVariant(variant);

function check(isRight) {
  if (!isRight) throw new Error('A call gave the wrong result.');
}

function bareQuickJs() {
  const context = quickjs.newContext();
  check(context.unwrapResult(context.evalCode('6 * 7')).consume(context.getNumber) === 42);
  context.dispose();
}

async function bare(command, args) {
  const [code] = await once(spawn(command, args), 'close');
  check(code === 0);
}

const script = (more) => async () =>
  check((await sandboxes.evaluate({ code: 'return 6 * 7', now: 0, seed: 1 }, { ...client, ...more })).value === 42);
const program = (more) => async () => check((await sandboxes.run({ command: 'true', ...more }, client)).exitCode === 0);

/** Takes turns between the two, so that a busy machine slows both alike. */
async function compare(name, rounds, ours, theirs) {
  const times = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const [side, work] of [ours, theirs].entries()) {
      const started = performance.now();
      await work();
      times[side].push(performance.now() - started);
    }
  }
  const first = times[0][0];
  const [ms, bareMs] = times.map((each) => each.sort((a, b) => a - b)[rounds >> 1]);
  const figures = { 'median ms': ms, 'bare ms': bareMs, ratio: ms / bareMs, 'first call ms': first };
  return [name, Object.fromEntries(Object.entries(figures).map(([key, value]) => [key, Number(value.toFixed(2))]))];
}

const runCode = async () => check((await reach.tools.call('run_code', { code: 'return 6 * 7' })).data === 42);
const bareBwrap = () => bare('bwrap', BARE_BWRAP);
const rows = [
  await compare('WASM', 1000, script(), bareQuickJs),
  await compare('WASM, as run_code with gate and journal', 1000, runCode, bareQuickJs),
  await compare('process', 200, program(), bareBwrap),
  await compare('process, with declared hosts', 20, program({ hosts: ['example.invalid'] }), bareBwrap),
  await compare('WASM raised to process', 20, script({ sandbox: 'process' }), bareBwrap),
];
if (image) {
  const bareRun = [...engine.slice(1), 'run', '--rm', '--network=none', '--ulimit=nofile=4096', '--ulimit=nproc=4096'];
  rows.push(await compare('container', 15, program({ image }), () => bare(engine[0], [...bareRun, image, 'true'])));
}
for (let index = 0; index < 10_000; index++) {
  const folder = join(folders.workspace, `folder-${index % 500}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${index}.txt`), '');
}
// A folder is searched for keys afresh until it has been still for two seconds.
await setTimeout(2100);
rows.push(await compare('process, 10,000 files in the workspace', 30, program(), bareBwrap));
console.table(Object.fromEntries(rows));

await Promise.all([sandboxes.close(), reach.close()]);
rmSync(root, { recursive: true });

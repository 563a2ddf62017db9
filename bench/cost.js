// What a task costs in CPU, memory, start-up time and disk, beside other frameworks in the same run.
//   npm run bench -- [--only agent-reach,pi] [--scenarios cpu,cold] [--repeats 3] [--profile FOLDER]
import { execSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { SCENARIOS } from './cost/workload.js';

const here = (path) => new URL(path, import.meta.url);
const OURS = 'agent-reach';
const STORE_NOTHING = ['strands', 'pi', 'openai-agents', 'ai-sdk'];
const STORE = ['langchain', 'mastra'];

/** Each column: the scenario and the figure that it shows. */
const COLUMNS = {
  'CPU ms': ['cpu', 'cpuMs'],
  'CPU ms, paced': ['paced', 'cpuMs'],
  'CPU ms, 50 steps': ['long', 'cpuMs'],
  'peak MB, 1,000': ['memory', 'peakMb'],
  'first task ms': ['cold', 'wallMs'],
  'first task CPU ms': ['cold', 'allCpuMs'],
  'KB stored, 50 steps': ['long', 'storedKb'],
};

/** No key or proxy reaches a peer, and none reports home. */
const env = {
  PATH: process.env.PATH,
  NODE_ENV: 'production',
  DO_NOT_TRACK: '1',
  MASTRA_TELEMETRY_DISABLED: '1',
  MASTRA_OFFLINE: '1',
  MASTRA_AUTO_REFRESH_PROVIDERS: 'false',
};

const { values } = parseArgs({
  options: {
    only: { type: 'string', default: [OURS, ...STORE_NOTHING, ...STORE].join() },
    scenarios: { type: 'string', default: Object.keys(SCENARIOS).join() },
    repeats: { type: 'string', default: '3' },
    profile: { type: 'string' },
  },
});
const names = values.only.split(',');

if (names.some((name) => name !== OURS) && !existsSync(here('peers/node_modules/@mastra'))) {
  execSync('npm install --ignore-scripts', { cwd: here('peers'), stdio: 'inherit' });
}

async function replyOf(child) {
  const failed = once(child, 'exit').then(([code]) => Promise.reject(new Error(`A process exited with ${code}.`)));
  return (await Promise.race([once(child, 'message'), failed]))[0];
}

async function measure(name, scenario) {
  const folder = mkdtempSync(join(tmpdir(), 'reach-bench-'));
  const model = fork(here('cost/model.js'), [scenario], { env });
  try {
    const baseUrl = `http://127.0.0.1:${await replyOf(model)}/v1`;
    const driver = here(`${name === OURS ? 'cost' : 'peers'}/${name}.js`).href;
    const execArgv = values.profile ? ['--cpu-prof', `--cpu-prof-dir=${values.profile}`] : [];
    const figures = await replyOf(
      fork(here('cost/measure.js'), [driver, scenario, baseUrl, folder], { env, execArgv }),
    );

    const { steps, warmUp, tasks } = SCENARIOS[scenario];
    model.send('count');
    const requests = await replyOf(model);
    if (requests !== (warmUp + tasks) * (steps + 1)) throw new Error(`${name} made ${requests} model calls.`);
    return figures;
  } finally {
    model.disconnect();
    rmSync(folder, { recursive: true });
  }
}

// Frameworks take turns within each repeat, so that a busy spell on the machine falls on all of them.
const runs = [];
for (let repeat = 0; repeat < values.repeats; repeat++) {
  for (const scenario of values.scenarios.split(',')) {
    for (const name of names) runs.push({ name, scenario, ...(await measure(name, scenario)) });
    console.error(`${scenario}: ${repeat + 1} of ${values.repeats}`);
  }
}

function median(name, [scenario, figure]) {
  const found = runs.filter((run) => run.name === name && run.scenario === scenario).map((run) => run[figure]);
  return found.sort((a, b) => a - b)[found.length >> 1];
}

function row(figureOf) {
  const cells = Object.entries(COLUMNS).map(([title, column]) => [title, Number(figureOf(column)?.toPrecision(3))]);
  return Object.fromEntries(cells.filter(([, value]) => value > 0 && Number.isFinite(value)));
}

const over = (peers) => (column) =>
  median(OURS, column) / Math.min(...peers.flatMap((name) => median(name, column) ?? []));
console.table({
  ...Object.fromEntries(names.map((name) => [name, row((column) => median(name, column))])),
  'ours / best that stores nothing': row(over(STORE_NOTHING)),
  'ours / langchain': row(over(['langchain'])),
  'ours / mastra': row(over(['mastra'])),
});

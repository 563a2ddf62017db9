// The CPU that the same work takes through each way in, at a usual size and at ten times that. Run `npm run build` first.
//   node bench/ways-in.js [--only http,a2a] [--jobs task,trace] [--profile FOLDER]
// The `postgres` column needs PostgreSQL with pgvector on PATH.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createDatabase, findPostgres, startPostgres } from '../test/support/postgres.js';
import { profiled } from './ways-in/commands.js';
import { FEATURES, TASKS } from './ways-in/jobs.js';
import { copyProject, createProject } from './ways-in/project.js';

/** Each way: its heading, and the way that it is compared with. A command is a process, so it is set against one. */
const WAYS = {
  library: { title: 'Library' },
  http: { title: 'HTTP', base: 'library' },
  chat: { title: 'Chat', base: 'library' },
  a2a: { title: 'A2A', base: 'library' },
  mcp: { title: 'MCP', base: 'library' },
  sdk: { title: 'AI SDK', base: 'library' },
  postgres: { title: 'PostgreSQL', base: 'library' },
  script: { title: 'Script' },
  cli: { title: 'CLI', base: 'script' },
  loop: {},
  batch: { title: 'Batch', base: 'loop' },
};

const { values } = parseArgs({
  options: {
    only: { type: 'string', default: Object.keys(WAYS).join() },
    jobs: { type: 'string', default: Object.keys({ ...TASKS, ...FEATURES }).join() },
    profile: { type: 'string' },
  },
});
const chosen = values.only.split(',');
const jobs = values.jobs.split(',');
const unknown = [...chosen.filter((way) => !WAYS[way]), ...jobs.filter((job) => !TASKS[job] && !FEATURES[job])];
if (unknown.length > 0) throw new Error(`Unknown: ${unknown.join(', ')}`);
const ways = Object.keys(WAYS).filter((way) => chosen.some((name) => name === way || WAYS[name].base === way));

/** No key or proxy of this machine reaches the product. */
const env = { PATH: process.env.PATH };

/** Starts a part of this benchmark, and gives the process with its first message. */
async function start(part, setting = {}, execArgv = []) {
  const child = fork(new URL(`ways-in/${part}.js`, import.meta.url), [JSON.stringify(setting)], { env, execArgv });
  const [message] = await Promise.race([once(child, 'message'), once(child, 'exit').then(() => [])]);
  if (message === undefined) throw new Error(`${part}.js failed with ${JSON.stringify(setting)}`);
  return { child, message };
}

/** A project of each size that the jobs need. */
function forEachSize(name, make) {
  const sizes = jobs.some((job) => FEATURES[job]) ? [1, 10] : [1];
  return Promise.all(sizes.map((size, at) => make(join(scratch, `${name}-${size}`), size, at)));
}

/** The cost of each job, on each project. */
async function measure(way, projects) {
  console.error(`Measuring ${way}…`);
  const profile = values.profile && resolve(values.profile, way);
  const execArgv = ['library', 'sdk', 'postgres'].includes(way) ? profiled(profile) : [];
  const costs = [];
  for (const project of projects) {
    costs.push((await start('measure', { way, jobs, profile, ...project }, execArgv)).message);
  }
  return costs;
}

async function measureOnSqlite(way, seeded) {
  const setting = { modelUrl, api: way === 'sdk' ? 'anthropic' : 'chat' };
  return measure(way, await forEachSize(way, (folder, _, at) => copyProject(seeded[at], folder, setting)));
}

async function measureOnPostgres() {
  const postgres = await startPostgres(findPostgres());
  const make = async (folder, size) =>
    createProject(folder, size, { modelUrl, database: await createDatabase(postgres.urlOf()) });
  try {
    return await measure('postgres', await forEachSize('postgres', make));
  } finally {
    await postgres.stop();
  }
}

const short = (figure) => (figure < 10 ? figure.toPrecision(2) : figure.toFixed(0));

/** Milliseconds in a column that others are compared with, and a ratio in those. In brackets, large over usual. */
function cell(figures, way, job) {
  const [usual, large] = figures[way];
  if (usual[job] === undefined) return '';
  const base = figures[WAYS[way].base]?.[0][job];
  const cost = base ? `×${short(usual[job] / base)}` : `${short(usual[job])} ms`;
  const growth = FEATURES[job] ? large[job] / usual[job] : job !== 'task' && usual[job] / usual.task;
  return growth ? `${cost} (${short(growth)})` : cost;
}

function printTable(figures, heading, rows) {
  const listed = Object.keys(rows).filter((job) => jobs.includes(job));
  const columns = Object.keys(figures).filter((way) => WAYS[way].title && listed.some((job) => figures[way][0][job]));
  if (columns.length === 0) return;
  const lines = [
    [heading, ...columns.map((way) => WAYS[way].title)],
    ['---', ...columns.map(() => '---')],
    ...listed.map((job) => [rows[job].title, ...columns.map((way) => cell(figures, way, job))]),
  ];
  console.log(`\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}

const { child: model, message: modelUrl } = await start('model');
const scratch = mkdtempSync(join(tmpdir(), 'reach-ways-'));
const figures = {};
try {
  const seeded = await forEachSize('seeded', (folder, size) => createProject(folder, size, { modelUrl }));
  for (const way of ways) {
    if (way !== 'postgres') figures[way] = await measureOnSqlite(way, seeded);
    else if (findPostgres()) figures[way] = await measureOnPostgres();
  }
} finally {
  model.disconnect();
  rmSync(scratch, { recursive: true });
}

console.log(`
CPU of the product's process on Node ${process.versions.node}. × is the ratio to the library; for the CLI and a batch, to a
script that opens the library and does the same, since those start a process. In brackets is the cost at ten times the
size over that at the usual size.`);
printTable(figures, 'Task', TASKS);
printTable(figures, 'Feature (usual size)', FEATURES);

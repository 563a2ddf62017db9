// What `reach serve` adds to the model's own time under load, and its memory. Each user submits a task of two model
// calls, reads its events to the end, and starts the next at once. Needs Linux, for the server's CPU and memory.
//   node bench/server.js [--users 50,100,200,1000] [--rounds 5] [--profile FOLDER]
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Pool } from 'undici';

const MODEL_MS = 2000;
const KEY = 'the-key-of-this-benchmark';
const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

const { values } = parseArgs({
  options: {
    users: { type: 'string', default: '50,100,200,1000' },
    rounds: { type: 'string', default: '5' },
    profile: { type: 'string' },
  },
});

const model = fork(new URL('server/model.js', import.meta.url));
const [modelPort] = await once(model, 'message');

/** Runs `work` against a new server, and adds what that server used to its figures. */
async function withServer(limits, work) {
  const folder = mkdtempSync(join(tmpdir(), 'reach-bench-'));
  const providers = { mock: { baseUrl: `http://127.0.0.1:${modelPort}/v1` } };
  const config = { providers, model: 'mock/model', agents: { helper: { tools: ['list_files'] } }, limits };
  writeFileSync(join(folder, 'reach.yaml'), JSON.stringify(config));

  const started = performance.now();
  const profiling = values.profile ? ['--cpu-prof', `--cpu-prof-dir=${values.profile}`] : [];
  const server = spawn(process.execPath, [...profiling, MAIN, 'serve', '--port', '0', '--json'], {
    cwd: folder,
    env: { REACH_API_KEY: KEY },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const pool = new Pool(JSON.parse(await once(server.stdout, 'data')).url);
  const readyMs = Math.round(performance.now() - started);
  const proc = (name) => readFileSync(`/proc/${server.pid}/${name}`, 'utf8');
  const megabytes = (field) => Math.round((proc('status').match(`${field}:\\s+(\\d+)`)[1] * 1024) / 1e6);
  const cpuMs = () =>
    proc('stat')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, ticks) => sum + ticks * 10, 0);
  try {
    await sleep(1000);
    const idleMb = megabytes('VmRSS');
    await runTask(pool, 'first');
    const before = cpuMs();
    const figures = await work(pool);
    const cpuMsATask = Number(((cpuMs() - before) / figures.completed).toFixed(2));
    return { ...figures, cpuMsATask, readyMs, idleMb, peakMb: megabytes('VmHWM') };
  } finally {
    await pool.destroy();
    server.kill();
    await once(server, 'exit');
    rmSync(folder, { recursive: true });
  }
}

async function runTask(pool, user) {
  const started = performance.now();
  const headers = { authorization: `Bearer ${KEY}`, 'reach-user': user };
  const ended = (outcome) => ({ outcome, ms: performance.now() - started });
  try {
    const submitted = await pool.request({ method: 'POST', path: '/v1/tasks', headers, body: '{"input":"List them"}' });
    const { id } = await submitted.body.json();
    if (submitted.statusCode === 429 && submitted.headers['retry-after']) return ended('refused');
    const events = await pool.request({ method: 'GET', path: `/v1/tasks/${id}/events`, headers });
    return ended((await events.body.text()).includes('"status":"completed"') ? 'completed' : 'failed');
  } catch {
    return ended('failed');
  }
}

/** Users arrive evenly over the length of one task. */
async function crowd(pool, users, rounds) {
  const results = [];
  const visit = async (_, user) => {
    await sleep((user * MODEL_MS) / users);
    for (let round = 0; round < rounds; round++) results.push(await runTask(pool, `user-${user}`));
  };
  await Promise.all(Array.from({ length: users }, visit));
  const timesOf = (wanted) =>
    results.flatMap(({ outcome, ms }) => (outcome === wanted ? ms : [])).sort((a, b) => a - b);
  return { completed: timesOf('completed'), refused: timesOf('refused'), failed: timesOf('failed') };
}

const percentile = (times, share) => times[Math.floor(times.length * share)];
const overhead = (ms) => `${((ms / MODEL_MS - 1) * 100).toFixed(1)}%`;

const steady = {};
for (const users of values.users.split(',').map(Number)) {
  steady[`${users} users`] = await withServer({ modelCalls: users }, async (pool) => {
    const { completed, refused, failed } = await crowd(pool, users, Number(values.rounds));
    const [p50, p95] = [0.5, 0.95].map((share) => overhead(percentile(completed, share)));
    return { completed: completed.length, failed: failed.length + refused.length, p50, p95 };
  });
}
console.table(steady);

const overload = await withServer({ runningTasks: 100, queuedTasks: 100, modelCalls: 100 }, async (pool) => {
  const { completed, refused, failed } = await crowd(pool, 1000, 1);
  const refusalMs = Math.round(percentile(refused, 0.95));
  return { completed: completed.length, refused: refused.length, failed: failed.length, 'p95 of a 429, ms': refusalMs };
});
console.table({ '1,000 users, room for 200': overload });
model.disconnect();

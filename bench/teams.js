// What teams cost: parallel workers, a wide fan-out beside another user, and a workflow's nodes.
//   node bench/teams.js
// The model is a loopback server that takes 200 ms a call, so requests pass the real client and its limiter.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { createRuntime, defineTool } from 'agent-reach';
import { call, scriptedServer } from 'agent-reach/testing';

const MODEL_MS = 200;
const MODEL_CALLS = 50;
const REPEATS = 5;

let inFlight = 0;
let peak = 0;
const server = await scriptedServer(async (request) => {
  peak = Math.max(peak, ++inFlight);
  await setTimeout(MODEL_MS);
  inFlight--;
  return replyTo(request);
});

function replyTo({ prompt, messages: [{ text }], turn }) {
  if (prompt.system.includes('You lead a team')) {
    const length = text.includes('Jobs so far') ? 0 : Number(/\d+/.exec(text)[0]);
    const assign = Array.from({ length }, (_, at) => ({ agent: 'worker', task: `Job ${at}` }));
    return JSON.stringify({ assign, sendBack: [] });
  }
  if (prompt.tools.length === 0) return 'Done.';
  return turn === 0 ? call('lookup') : '{"summary": "Found", "evidence": [], "confidence": 1}';
}

const lookup = defineTool({
  name: 'lookup',
  description: 'Look up',
  input: { type: 'object' },
  effect: 'read',
  run: () => 'value',
});
const body = { step: { kind: 'value', set: { total: '{{ total + item }}' }, next: [] } };
const workflow = {
  variables: { total: 0 },
  nodes: { all: { kind: 'each', in: 'parse(input)', nodes: body, next: [] } },
};
const data = mkdtempSync(join(tmpdir(), 'reach-bench-'));
const reach = await createRuntime({
  data,
  providers: { mock: { baseUrl: server.baseUrl } },
  model: 'mock/model',
  limits: { modelCalls: MODEL_CALLS },
  agents: {
    lead: { pattern: 'supervisor', team: ['worker'] },
    worker: { tools: [lookup] },
    plain: {},
    flow: { workflow },
  },
});

async function timed(request) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const task = await reach.run(request);
  if (task.status !== 'completed') throw new Error(JSON.stringify(task));
  const { user, system } = process.cpuUsage(cpu);
  return { task, ms: performance.now() - start, cpuMs: (user + system) / 1000 };
}

/** The whole task's time, and that from the first worker's start to the last one's end. */
async function supervise(workers) {
  const { task, ms } = await timed({ agent: 'lead', input: `${workers}`, user: 'big' });
  const jobs = (await reach.task(task.id).journal()).filter(({ path }) => path.startsWith('job/'));
  const done = jobs.filter(({ value }) => value?.status === 'completed').length;
  if (done !== workers) throw new Error(`Only ${done} of ${workers} workers finished.`);
  return { ms, workMs: jobs.at(-1).at - jobs[0].at };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const ratio = (a, b) => `${Math.round(a)} ms / ${Math.round(b)} ms = ${(a / b).toFixed(2)}`;

await supervise(5);
const [ones, fives] = [[], []];
for (let repeat = 0; repeat < REPEATS; repeat++) {
  ones.push(await supervise(1));
  fives.push(await supervise(5));
}
for (const [key, what] of [
  ['workMs', 'the workers alone'],
  ['ms', 'the whole task'],
]) {
  console.log(
    `Five workers over one, ${what}: ${ratio(...[fives, ones].map((runs) => median(runs.map((run) => run[key]))))}`,
  );
}

const small = { agent: 'plain', input: 'Hello', user: 'small' };
const alone = (await timed(small)).ms;
let fanning = true;
const wide = supervise(200).finally(() => {
  fanning = false;
});
const beside = [];
while (fanning) beside.push((await timed(small)).ms);
console.log(
  `200 workers: ${Math.round((await wide).workMs)} ms, at most ${peak} model calls at once (limit ${MODEL_CALLS})`,
);
console.log(
  `Another user's slowest of ${beside.length} tasks meanwhile, over one alone: ${ratio(Math.max(...beside), alone)}`,
);

for (const items of [1000, 1000, 10_000, 50_000]) {
  const { cpuMs } = await timed({ agent: 'flow', input: JSON.stringify(Array(items).fill(1)) });
  console.log(`A workflow over ${items} items: ${Math.round((cpuMs * 1000) / items)} µs of CPU a node`);
}

await reach.close();
await server.close();
rmSync(data, { recursive: true });
process.exitCode = peak > MODEL_CALLS ? 1 : 0;

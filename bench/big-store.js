// Whether waiting tasks hold memory, and how long the common calls take on a store of a million events.
//   node --expose-gc bench/big-store.js [--folder KEPT_FOR_NEXT_TIME] [--tasks 44000] [--waiting 10000]
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createRuntime, defineTool } from 'agent-reach';
import { call, scriptedModel } from 'agent-reach/testing';
import { INPUT, lookUp, TOOL, WORDS } from './cost/workload.js';

const USERS = 100;
const WIDTH = 200;

const { values } = parseArgs({
  options: {
    folder: { type: 'string' },
    tasks: { type: 'string', default: '44000' },
    waiting: { type: 'string', default: '10000' },
  },
});
const data = values.folder ?? mkdtempSync(join(tmpdir(), 'reach-bench-'));

const tool = (name, effect) =>
  defineTool({ name, effect, description: TOOL.description, input: TOOL.schema, run: ({ key }) => lookUp(key) });
const reader = scriptedModel(({ turn }) => (turn < 5 ? call('lookup', { key: `k${turn}` }) : WORDS.join('')));
const sender = scriptedModel([call('send', { key: 'k' }), 'Sent.']);
const agents = {
  reader: { model: reader, tools: [tool('lookup', 'read')] },
  sender: { model: sender, tools: [tool('send', 'external')] },
};
const open = () => createRuntime({ data, model: reader, agents });

/** Runs tasks, and gives how many events they made. */
async function fill(reach, agent, count, status) {
  let last;
  for (let done = 0; done < count; done += WIDTH) {
    const run = (_, lane) => reach.run({ agent, input: INPUT, user: `user-${lane % USERS}` });
    const tasks = await Promise.all(Array.from({ length: WIDTH }, run));
    if (tasks.some((task) => task.status !== status)) throw new Error(`A task of ${agent} is not ${status}.`);
    agents[agent].model.requests.length = 0;
    last = tasks[0];
  }
  return count * (await reach.task(last.id).journal()).length;
}

function heapMb() {
  globalThis.gc();
  return Number((process.memoryUsage().heapUsed / 1e6).toFixed(1));
}

/** The median of three, in milliseconds of CPU. */
async function time(work) {
  const times = [];
  for (let repeat = 0; repeat < 3; repeat++) {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    times.push((user + system) / 1000);
  }
  return Number(times.sort((a, b) => a - b)[1].toPrecision(2));
}

const isNew = !existsSync(join(data, 'reach.db'));
const reach = await open();
if (isNew) {
  const finished = await fill(reach, 'reader', Number(values.tasks), 'completed');
  const before = heapMb();
  const waiting = await fill(reach, 'sender', Number(values.waiting), 'waiting');
  console.log(`${finished + waiting} events. Heap: ${before} MB, and ${heapMb()} MB with ${values.waiting} waiting.`);
}

const user = 'user-7';
const [{ id }] = (await reach.tasks.list({ status: 'completed', after: '1000', limit: 1 })).items;
const tomorrow = new Date(Date.now() + 2 * 86_400_000).toISOString().slice(0, 10);
const CALLS = {
  'open, recover and close': async () => {
    const second = await open();
    await second.recover();
    await second.close();
  },
  'list 50 tasks': () => reach.tasks.list(),
  "list a user's": () => reach.tasks.list({ user }),
  "list an agent's": () => reach.tasks.list({ agent: 'reader' }),
  'list the failed': () => reach.tasks.list({ status: 'failed' }),
  'get a task': () => reach.task(id).get(),
  'trace a task': () => reach.task(id).trace(),
  'run a task': () => reach.run({ agent: 'reader', input: INPUT }),
  'count the backlog': () => reach.activity.backlog(),
  "a user's approvals": () => reach.approvals.list({ user }),
  'all approvals': () => reach.approvals.list(),
  'expire approvals': () => reach.approvals.expire(),
  "a user's threads": () => reach.threads.list({ user }),
  "a user's usage": () => reach.usage({ user }),
  'usage of a quiet day': () => reach.usage({ since: tomorrow }),
  'all usage': () => reach.usage(),
  'all usage by user, tool and day': () => reach.usage({ by: ['user', 'tool', 'day'] }),
  "a user's overview": () => reach.activity.overview({ user, hours: 744 }),
  'the overview of all': () => reach.activity.overview({ hours: 744 }),
};
const table = {};
for (const [name, work] of Object.entries(CALLS)) table[name] = { 'CPU ms': await time(work) };
console.table(table);

await reach.close();
if (!values.folder) rmSync(data, { recursive: true });

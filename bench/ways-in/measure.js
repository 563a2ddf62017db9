// Measures the jobs through one way on one project, in a fresh process, and sends the CPU of each. Started by bench/ways-in.js.
// A way is `{ cpuMs(), close() }` with a method for each job that it offers.
import { strict as assert } from 'node:assert';
import { randomUUID } from 'node:crypto';
import { batch, cli, loop, script } from './commands.js';
import { FEATURES, inputOf, LANES, prose, TASKS, USUAL } from './jobs.js';
import { library } from './library.js';
import { a2a, chat, http, mcp } from './served.js';

const OPEN = { library, http, chat, a2a, mcp, sdk: library, postgres: library, script, cli, loop, batch };

const { way: name, jobs, config, size, id, profile } = JSON.parse(process.argv[2]);

/** The CPU of one of the things that `round` does. It is the lesser of two rounds, since the first also warms up. */
async function costOf(way, count, round) {
  const costs = [];
  while (costs.length < 2) {
    const before = await way.cpuMs();
    const done = await round(way.startsAfresh && !way.tasks ? 1 : count);
    costs.push(((await way.cpuMs()) - before) / done);
    // New processes gain nothing from a warm-up, and this is a mean already.
    if (way.startsAfresh && done > 1) break;
  }
  return Math.min(...costs);
}

/** Runs whole threads side by side, at least `count` tasks, and gives how many that was. */
async function runTasks(way, shape, count) {
  const input = inputOf(shape);
  const expected = prose(shape.words).join('').trim();
  const check = (output) => assert.equal(output.trim(), expected);
  if (way.tasks) return (await way.tasks(input, count)).map(check).length;

  let started = 0;
  async function lane() {
    while (started < count) {
      started += shape.turns;
      const thread = shape.turns > 1 ? randomUUID() : undefined;
      for (let turn = 0; turn < shape.turns; turn++) check(await way.task(input, thread));
    }
  }
  await Promise.all(Array.from({ length: LANES }, lane));
  return started;
}

async function measureFeatures(way, costs) {
  for (const job of jobs.filter((each) => FEATURES[each] && way[each])) {
    const { count, run } = FEATURES[job];
    costs[job] = await costOf(way, Math.ceil(count / Math.sqrt(size)), async (times) => {
      for (let done = 0; done < times; done++) await run(way[job], size, id);
      return times;
    });
  }
}

async function measureTasks(way, costs) {
  const offered = jobs.filter((job) => TASKS[job] && (way.task || TASKS[job].shape.turns === 1));
  // Hot code takes some hundreds of tasks to be compiled. The usual task, which all are set against, comes last.
  if (offered.length > 0 && !way.startsAfresh) await runTasks(way, USUAL, 240);
  for (const job of offered.toReversed()) {
    const { count, shape } = TASKS[job];
    costs[job] = await costOf(way, count, (tasks) => runTasks(way, shape, tasks));
  }
}

const way = await OPEN[name](config, profile);
const costs = {};
// The features come first, while the store has its known size. None of them depends on how the model is reached.
if (name !== 'sdk') await measureFeatures(way, costs);
if (size === 1) await measureTasks(way, costs);
await way.close();
process.send(costs, () => process.exit());

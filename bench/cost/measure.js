// Measures one framework in one scenario, in a fresh process. Started by bench/cost.js.
// A driver exports `open(setting)`, which gives a function that runs one task and tells `seen` what it streams.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { lookUp, SCENARIOS, WORDS } from './workload.js';

const [driver, scenario, baseUrl, folder] = process.argv.slice(2);
const { steps, warmUp, tasks, width } = SCENARIOS[scenario];
const ANSWER = WORDS.join('').trim();

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const importedAt = performance.now();
const cpuAtImport = cpuMs();
const { open } = await import(driver);
const runTask = await open({ baseUrl, folder, mostSteps: steps + 5, lookUp });

let started = 0;
async function runTasks(count) {
  const end = started + count;
  const lane = async () => {
    while (started < end) {
      const seen = { text: '', results: 0 };
      await runTask(seen, `task${started++}`);
      if (seen.text.trim() !== ANSWER || seen.results !== steps) throw new Error(`Wrong run: ${JSON.stringify(seen)}`);
    }
  };
  await Promise.all(Array.from({ length: width }, lane));
}

await runTasks(warmUp);
const before = cpuMs();
await runTasks(tasks);
const figures = {
  cpuMs: (cpuMs() - before) / tasks,
  allCpuMs: cpuMs() - cpuAtImport,
  wallMs: performance.now() - importedAt,
  peakMb: process.resourceUsage().maxRSS / 1024,
};

// Closing merges a write-ahead log into its database, so that no page is counted twice.
await runTask.close?.();
const bytes = readdirSync(folder, { recursive: true }).reduce(
  (sum, name) => sum + statSync(join(folder, name)).size,
  0,
);
process.send({ ...figures, storedKb: bytes / 1024 / started }, () => process.exit());

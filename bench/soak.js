// Mixed work over HTTP, with cancels, disconnects and provider faults. It fails on any leak or lost task.
// Usage, on Linux: node --expose-gc bench/soak.js [minutes] [tasks a second]
import assert from 'node:assert';
import { createHook } from 'node:async_hooks';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRuntime } from 'agent-reach';
import { serve } from 'agent-reach/server';
import { seeded } from './models/mock.js';
import { faultyProvider, jobsAgainst, soakOptions } from './soak/work.js';

const [minutes = 20, rate = 5] = process.argv.slice(2).map(Number);
const ROUNDS = 10;
/** The first rounds load code and fill bounded caches. */
const WARM_ROUNDS = 4;
const ALLOWED_GROWTH = { heapMB: 3, descriptors: 8, children: 0, timers: 8 };

// Node lists only the timers that keep it alive, and a leaked one need not.
const timers = new Set();
createHook({
  init: (id, type) => type === 'Timeout' && timers.add(id),
  destroy: (id) => timers.delete(id),
}).enable();

async function measure() {
  // Idle connections close in this time.
  await sleep(6000);
  globalThis.gc();
  const { heapUsed, rss } = process.memoryUsage();
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8');
  return {
    heapMB: Math.round(heapUsed / 1e5) / 10,
    residentMB: Math.round(rss / 1e6),
    descriptors: readdirSync('/proc/self/fd').length,
    children: children.split(' ').length - 1,
    timers: timers.size,
  };
}

const random = seeded(1);
const folder = mkdtempSync(join(tmpdir(), 'reach-soak-'));
const provider = await faultyProvider(random);
const reach = await createRuntime(soakOptions(folder, provider));
const server = await serve(reach, { port: 0 });
const { secret } = await reach.keys.create({ user: 'soak', roles: ['admin'] });
const jobs = Object.entries(jobsAgainst(server.url, secret, random));

const outcomes = {};
const rows = [];
let started = 0;
for (let round = 0; round < ROUNDS; round++) {
  const running = [];
  for (const end = Date.now() + (minutes * 60_000) / ROUNDS; Date.now() < end; started++) {
    const [name, job] = jobs[started % jobs.length];
    const count = (outcome) => {
      outcomes[`${name}: ${outcome}`] = (outcomes[`${name}: ${outcome}`] ?? 0) + 1;
    };
    running.push(job().then(count));
    await sleep(1000 / rate);
  }
  await Promise.all(running.splice(0));
  rows.push({ tasks: started, ...(await measure()) });
  console.log(JSON.stringify(rows.at(-1)));
}

const stored = {};
for (let after; after !== null;) {
  const page = await reach.tasks.list({ limit: 100, after });
  for (const { status } of page.items) stored[status] = (stored[status] ?? 0) + 1;
  after = page.next ?? null;
}
const verification = await reach.audit.verify();
await server.close();
await reach.close();
const closed = await measure();
rmSync(folder, { recursive: true });
console.log({ outcomes, stored, faults: provider.faults, verification, closed });

const { completed = 0, failed = 0, cancelled = 0 } = stored;
assert.equal(completed + failed + cancelled, started, 'Every task is stored, and has ended');
assert.ok(verification.ok, 'The audit chain holds');
assert.equal(closed.children, 0, 'No process outlives the runtime');
for (const [name, allowed] of Object.entries(ALLOWED_GROWTH)) {
  const growth = rows.at(-1)[name] - Math.max(...rows.slice(0, WARM_ROUNDS).map((row) => row[name]));
  assert.ok(growth <= allowed, `${name} grew by ${growth}`);
}

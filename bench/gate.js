// What the gate and the audit cost as the job grows: node bench/gate.js
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime } from 'agent-reach';
import { call, scriptedModel } from 'agent-reach/testing';

const folder = mkdtempSync(join(tmpdir(), 'reach-bench-'));
const pageUrl = (n) => `https://site.test/page/${n}`;

/** A page of 20 KB with a hundred relative links, the last of which leads to the next. No request is made. */
function page({ url }) {
  const n = Number(url.split('/').at(-1));
  const links = Array.from({ length: 100 }, (_, k) => `<p>${'tide '.repeat(32)}<a href="/other/${n}/${k}">More</a>`);
  return `${links.join('')}<a href="${n + 1}">Next</a>`;
}

const tool = (name, run, more) => ({
  name,
  description: name,
  input: { type: 'object' },
  effect: 'read',
  run,
  ...more,
});
const tools = [
  tool('follow', page),
  tool('unchecked', page, { assess: () => ({}) }),
  tool('echo', ({ n }) => `${n} ${'x'.repeat(1000)}`, { assess: () => ({}) }),
  tool('repeat', async ({ name, times }, context) => {
    for (let n = 0; n < times; n++) {
      const args = name === 'write_file' ? { path: `${n}.txt`, content: 'x' } : { url: pageUrl(n), n };
      const { error } = await context.call(name, args);
      if (error) throw new Error(error.message);
    }
  }),
  'write_file',
];

const model = scriptedModel([({ messages }) => call('repeat', JSON.parse(messages[0].text)), 'Done.']);
const options = { data: join(folder, 'data'), workspace: join(folder, 'work'), model };
const reach = await createRuntime({ ...options, agents: { bench: { tools } } });

async function cpuMs(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function run(name, times) {
  const task = await reach.run({ input: JSON.stringify({ name, times }) });
  if (task.status !== 'completed' || task.usage.toolCalls !== times + 1) throw new Error(JSON.stringify(task));
  return task;
}

for (const name of ['unchecked', 'follow', 'write_file']) {
  await run(name, 50);
  for (const times of [20, 200]) {
    console.log(`${name} × ${times}: ${((await cpuMs(() => run(name, times))) / times).toFixed(2)} ms of CPU a call`);
  }
}
const { id } = await run('write_file', 200);
console.log(`rollback: ${((await cpuMs(() => reach.task(id).rollback())) / 200).toFixed(2)} ms of CPU a call`);

for (let wave = 0; wave < 20; wave++) await Promise.all(Array.from({ length: 100 }, () => run('echo', 5)));
let found;
const verifyMs = await cpuMs(async () => {
  found = await reach.audit.verify();
});
console.log(`verify: ${verifyMs.toFixed(0)} ms of CPU for ${found.tasks} tasks and ${found.events} events`);

await reach.close();
rmSync(folder, { recursive: true });

// Runs on the small disk that is its argument, fills it at awkward moments, and prints what a user would have seen.
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createRuntime } from 'agent-reach';
import { scriptedModel } from 'agent-reach/testing';
import { assertStoreReplays } from '../support/replay-tasks.js';

const [disk] = process.argv.slice(2);
const ballast = join(disk, 'ballast');
const free = () => rmSync(ballast);
const codeOf = (work) => work.then(() => 'ok').catch((error) => error.code);

function fill() {
  try {
    for (;;) appendFileSync(ballast, Buffer.alloc(1e6));
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
}

let fillsDisk = false;
const model = scriptedModel(() => {
  if (fillsDisk) fill();
  return 'Done.';
});
const open = () => createRuntime({ data: join(disk, 'data'), model, agents: { helper: {} } });
const seen = {};

fill();
seen.create = await codeOf(open());
free();

const first = await open();
await first.run({ input: 'Before' });
await first.memory.add({ user: 'u1', text: '喜欢绿茶' });
fillsDisk = true;
seen.wait = await codeOf(first.run({ input: 'During' }));
fillsDisk = false;
seen.submit = await codeOf(first.submit({ input: 'Refused' }));
seen.remember = await codeOf(first.memory.add({ user: 'u1', text: '讨厌绿茶' }));
seen.doctor = (await first.doctor()).find(({ name }) => name === 'store').status;
seen.close = await codeOf(first.close());
free();

const second = await open();
await Promise.all((await second.recover()).map((id) => second.task(id).wait()));
seen.tasks = (await second.tasks.list()).items.map(({ input, status }) => `${input} ${status}`);
seen.memories = (await second.memory.search({ user: 'u1', query: '绿茶', limit: 5 })).map(({ text }) => text);
seen.verified = (await second.audit.verify()).ok;
await assertStoreReplays([(work) => work(second)]);
await second.close();
console.log(JSON.stringify(seen));

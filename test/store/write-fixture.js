// Writes a new stored fixture with the built package. It needs bubblewrap, and never replaces one that exists.
//   node test/store/write-fixture.js NAME
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { loadSuite, runSuite } from 'agent-reach/evals';
import { MOUNT, mountedAt, open, optionsFor, readBack } from './fixture-project.js';

const SUITE = `agent: clerk
repeats: 1
cases:
  - { id: greeting, input: My name is Ann, tools: [], expect: { text: Ann } }
`;

const save = (file, value) => writeFileSync(file, `${JSON.stringify(value)}\n`);

/** One task in each state that is at rest. Gives their ids. */
async function runTasks(reach) {
  const run = async (input, more) => (await reach.run({ agent: 'clerk', input, ...more })).id;
  const { id: shared } = await reach.threads.share({ title: '项目组', members: ['bob'] }, { user: 'ann' });
  const ids = {
    report: await run('Read the report', { user: 'ann', idempotencyKey: 'report-1' }),
    note: await run('Write the note'),
    failed: await run('Go round'),
    cancelled: await run('Mail Lin'),
    approval: await run('Mail Lin', { user: 'ann', context: { order: 7 } }),
    question: await run('Book a room', { user: 'ann' }),
    firstOnThread: await run('My name is Ann', { user: 'ann', thread: 'chat' }),
    secondOnThread: await run('Who am I?', { user: 'ann', thread: 'chat' }),
    onSharedThread: await run('Good morning', { user: 'ann', thread: shared }),
    team: await run('Write a line', { agent: 'desk' }),
  };
  await reach.task(ids.cancelled).cancel();
  await run('My name is Ann', { user: 'gone' });
  await reach.audit.erase('gone');
  return ids;
}

/** Gives the secrets, which open nothing but this fixture. */
async function setUp(reach) {
  await reach.profiles.update('ann', { city: '杭州' });
  for (const text of ['My kitten is called Tom', '我每天早上喝咖啡']) await reach.memory.add({ user: 'ann', text });
  await reach.knowledge.add({ collection: 'office', sources: ['handbook.md'] });
  await reach.schedules.create({ agent: 'clerk', input: 'Slow work', cron: '0 9 * * 1', timezone: 'Asia/Shanghai' });
  const key = await reach.keys.create({ user: 'ann', roles: ['finance'], name: 'laptop' });
  const webhook = await reach.webhooks.create({ url: 'https://hooks.example.com/reach' }, { user: 'ann' });
  return { key: key.secret, webhook: webhook.secret };
}

async function write() {
  mkdirSync('workspace');
  writeFileSync('workspace/note.txt', 'First draft 初稿');
  writeFileSync('handbook.md', '# Handbook\n\nEveryone has 25 days of leave. 每人每年休假二十五天。\n');
  writeFileSync('suite.yaml', SUITE);
  await runSuite(await loadSuite('suite.yaml'), { config: optionsFor(MOUNT), label: 'first' });

  const slow = Promise.withResolvers();
  const script = ({ messages }) => {
    if (messages[0].text !== 'Slow work') return undefined;
    slow.resolve();
    return new Promise(() => {});
  };
  const writer = await open(MOUNT, { script });
  const secrets = await setUp(writer);
  const ids = await runTasks(writer);
  ids.interrupted = (await writer.submit({ agent: 'clerk', input: 'Slow work' })).id;
  await slow.promise;
  save('task.json', await writer.task(ids.secondOnThread).export());
  writeFileSync('memories.jsonl', await writer.memory.export({ user: 'ann' }));
  const steps = {};
  for (const id of Object.values(ids)) steps[id] = (await writer.task(id).replay()).steps;
  await writer.close();

  const reader = await open(MOUNT);
  save('expected.json', { ids, secrets, steps, held: await readBack(reader, MOUNT) });
  await reader.close();
}

const [name] = process.argv.slice(2);
if (process.cwd() === MOUNT) {
  await write();
} else {
  const folder = fileURLToPath(new URL(`fixtures/${name ?? ''}`, import.meta.url));
  mkdirSync(folder);
  execFileSync('bwrap', [...mountedAt(folder), process.execPath, fileURLToPath(import.meta.url)], { stdio: 'inherit' });
  for (const file of ['handbook.md', 'suite.yaml', 'data/holders', 'data/reach.db-wal', 'data/reach.db-shm']) {
    rmSync(`${folder}/${file}`, { recursive: true, force: true });
  }
}

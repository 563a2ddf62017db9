import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { call } from 'agent-reach/testing';
import { expect, test, vi } from 'vitest';
import { cliProject } from '../cli/project.js';
import { topicEmbedder } from '../memory/embedder.js';
import { databaseFor } from '../support/database.js';
import { findPostgres } from '../support/postgres.js';
import { openRuntime, scratchFolder, scriptedRuntime, spyTool, untilAborted } from '../support/runtime.js';

const PROGRAMS = dirname(findPostgres());
const EMBEDDED = { database: undefined };

function open(folder, options, last = () => 'Sent.') {
  const tools = [spyTool('send', 'external'), spyTool('big', 'read', () => '长\0'.repeat(50_000)), 'write_file'];
  const first = ({ messages }) => {
    if (messages[0].text === 'Send') return call('send');
    return messages[0].text === 'Hang' ? call('big') : call('write_file', { path: 'note.txt', content: '你好' });
  };
  const second = (request) => (request.messages[0].text === 'Hang' ? last(request) : 'Sent.');
  return scriptedRuntime([first, second], { folder, tools, embedder: topicEmbedder(), ...options });
}

/** Leaves a store with an ended task, one that waits and one that is running, memories, a key and a file. */
async function use(folder, options) {
  const { reach, model } = await open(folder, options, ({ signal }) => untilAborted(signal));
  const ended = await reach.run({ input: 'Write', user: 'ann', thread: 't' });
  const waiting = await reach.run({ input: 'Send' });
  const running = await reach.submit({ input: 'Hang' });
  for (const text of ['我每天喝咖啡', 'My kitten is Tom']) await reach.memory.add({ user: 'ann', text });
  await reach.memory.search({ user: 'ann', query: 'pet' });
  const { secret } = await reach.keys.create({ user: 'ann' });
  await expect.poll(() => model.requests).toHaveLength(5);
  return { reach, ended, waiting, running, secret, journal: await reach.task(ended.id).journal() };
}

async function expectWhole(folder, options, { ended, waiting, running, secret, journal }) {
  const { reach } = await open(folder, options);
  expect(await reach.audit.verify()).toMatchObject({ ok: true, tasks: 3 });
  expect(await reach.task(ended.id).journal()).toEqual(journal);
  expect(await reach.keys.verify(secret)).toMatchObject({ user: 'ann' });
  for (const query of ['drink', '每天']) {
    expect(await reach.memory.search({ user: 'ann', query, limit: 1 })).toMatchObject([{ text: '我每天喝咖啡' }]);
  }
  expect((await reach.tools.call('read_file', { path: 'note.txt' }, { user: 'ann' })).status).toBe('ok');

  await reach.recover();
  expect(await (await reach.approvals.approve(waiting.pending[0].id)).wait()).toMatchObject({ output: 'Sent.' });
  expect(await reach.task(running.id).wait()).toMatchObject({ output: 'Sent.' });
  await reach.memory.add({ user: 'ann', text: 'One more' });
  expect(await reach.audit.verify()).toMatchObject({ ok: true, tasks: 4 });
}

/** Puts a backup's files where a new project has them, as docs/deploy.md says. */
function restoreFiles(backup) {
  const folder = scratchFolder();
  cpSync(backup, join(folder, '.reach'), { recursive: true });
  if (existsSync(join(backup, 'workspace')))
    cpSync(join(backup, 'workspace'), join(folder, 'workspace'), { recursive: true });
  return folder;
}

test('reach migrate moves everything, once nothing uses the store, and only once', async () => {
  const [busy, cli] = [await cliProject(), await cliProject({ replays: false })];
  const { folder } = cli;
  const before = await use(busy.folder, EMBEDDED);
  busy.write('reach.yaml', JSON.stringify({ database: await databaseFor(folder) }));
  expect(await busy.reach('migrate')).toMatchObject({ status: 1, stderr: expect.stringContaining('Another process') });

  // The driver lets go of a closed file only when this process next collects its garbage.
  await before.reach.close();
  cpSync(busy.folder, folder, { recursive: true });
  await expect(openRuntime({}, folder)).rejects.toMatchObject({ code: 'store_not_migrated' });
  expect(await cli.json('migrate')).toMatchObject({ status: 0, json: { rows: { tasks: 3 }, audit: { ok: true } } });
  await expectWhole(folder, {}, before);

  cpSync(join(folder, '.reach', 'reach.migrated.db'), join(folder, '.reach', 'reach.db'));
  expect(await cli.reach('migrate')).toMatchObject({ status: 1, stderr: expect.stringContaining('already in use') });
});

test('a backup of the embedded store, taken while it runs, restores whole', async () => {
  const cli = await cliProject();
  const before = await use(cli.folder, EMBEDDED);
  expect(await cli.reach('backup', 'workspace/copy')).toMatchObject({ status: 2 });
  expect(await cli.reach('backup', 'copy')).toMatchObject({ status: 0 });
  expect(await cli.reach('backup', 'copy')).toMatchObject({ status: 2, stderr: expect.stringContaining('not empty') });
  await expectWhole(restoreFiles(join(cli.folder, 'copy')), EMBEDDED, before);
});

test('a backup of PostgreSQL, taken while it runs, restores whole', async () => {
  vi.stubEnv('PATH', PROGRAMS + delimiter + process.env.PATH);
  const before = await use(scratchFolder(), {});
  const backup = scratchFolder();
  await before.reach.backup(backup);

  const folder = restoreFiles(backup);
  const options = ['--no-owner', '--exit-on-error', `--dbname=${await databaseFor(folder)}`];
  execFileSync(join(PROGRAMS, 'pg_restore'), [...options, join(backup, 'reach.dump')]);
  await expectWhole(folder, {}, before);
});

test('a node whose data folder cannot be made is told which setting to change', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'file'), '');
  await expect(openRuntime({ data: join(folder, 'file', 'data') }, folder)).rejects.toMatchObject({
    code: 'audit_key_unusable',
    hint: expect.stringContaining('`data`'),
  });
});

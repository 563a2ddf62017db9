import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { call } from 'agent-reach/testing';
import { expect, onTestFinished, test } from 'vitest';
import { digest, link } from '#internal/journal/chain.js';
import { latch, openRuntime, scratchFolder, scriptedRuntime, spyTool } from '../support/runtime.js';

const fileIn = (folder) => join(folder, '.reach', 'reach.db');

function inspect(folder) {
  const database = new DatabaseSync(fileIn(folder), { timeout: 10_000 });
  onTestFinished(() => database.isOpen && database.close());
  return database;
}

test('a store from a newer version is refused by name, untouched', async () => {
  const folder = scratchFolder();
  await (await openRuntime({}, folder)).close();
  const database = inspect(folder);
  database.exec('PRAGMA user_version = 999');
  database.close();
  const before = readFileSync(fileIn(folder));

  await expect(openRuntime({}, folder)).rejects.toMatchObject({
    code: 'store_too_new',
    message: expect.stringContaining(`${fileIn(folder)} is version 999`),
  });
  expect(readFileSync(fileIn(folder)).equals(before)).toBe(true);
});

test('a data folder that cannot be made, or a file that is no store, is named with its fix', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'file'), '');
  await expect(openRuntime({ data: join(folder, 'file', 'data') })).rejects.toMatchObject({
    code: 'store_unwritable',
    hint: expect.stringContaining('`data`'),
  });

  await (await openRuntime({}, folder)).close();
  writeFileSync(fileIn(folder), 'not a database '.repeat(100));
  await expect(openRuntime({}, folder)).rejects.toMatchObject({ code: 'store_damaged' });
});

test('each event is chained to all before it, across a resume', async () => {
  const { reach, folder } = await scriptedRuntime([call('send', { to: '张三' }), 'ok'], {
    tools: [spyTool('send', 'external')],
  });
  const { id, pending } = await reach.run({ input: 'Go' });
  await (await reach.approvals.approve(pending[0].id)).wait();

  const rows = inspect(folder).prepare('SELECT * FROM events ORDER BY seq').all();
  expect(rows.length).toBeGreaterThan(10);
  let previous = id;
  for (const row of rows) {
    previous = link(previous, row, digest(row.payload));
    expect(row.hash).toBe(previous);
  }
});

test('a holder whose lease has passed to another can neither write nor act', async () => {
  const reply = latch();
  const save = spyTool('save', 'write');
  const { reach, folder, model } = await scriptedRuntime([() => reply.opened, 'ok'], { tools: [save] });
  const handle = await reach.submit({ input: 'Go' });
  await expect.poll(() => model.requests).toHaveLength(1);
  const before = await handle.journal();

  inspect(folder).exec('UPDATE tasks SET epoch = epoch + 1');
  reply.open(call('save'));
  await expect.poll(() => model.requests[0].signal.aborted).toBe(true);
  expect([save.calls, await handle.journal()]).toEqual([[], before]);
});

test('a commit that fails stops the task before its side effect, and it can be resumed', async () => {
  const save = spyTool('save', 'write');
  const { reach, folder } = await scriptedRuntime([call('save'), 'ok'], { tools: [save] });
  const database = inspect(folder);
  database.exec(`CREATE TRIGGER broken BEFORE INSERT ON events WHEN NEW.type = 'tool.started'
    BEGIN SELECT RAISE(ABORT, 'no room'); END`);
  const handle = await reach.submit({ input: 'Go' });
  await expect(handle.wait()).rejects.toThrow('no room');
  expect(save.calls).toEqual([]);

  database.exec('DROP TRIGGER broken');
  await handle.resume();
  expect(await handle.wait()).toMatchObject({ status: 'completed' });
  expect(save.calls).toHaveLength(1);
});

test('twice the steps take twice the bytes, and a big value is stored once', async () => {
  async function bytesAfter(steps) {
    const tools = [
      spyTool('small', 'read', ({ turn }) => `${turn}`.padEnd(1000)),
      spyTool('big', 'read', () => 'x'.repeat(500_000)),
    ];
    const script = ({ turn }) => (turn < steps ? [call('small', { turn }), call('big')] : 'ok');
    const { reach, folder } = await scriptedRuntime(script, { tools, agent: { limits: { steps: 100 } } });
    expect(await reach.run({ input: 'Go' })).toMatchObject({ status: 'completed' });
    const sum = (query) => Object.values(inspect(folder).prepare(query).get())[0];
    return {
      events: sum('SELECT SUM(LENGTH(payload)) FROM events'),
      kept: sum('SELECT SUM(LENGTH(content)) FROM artifacts'),
    };
  }
  const [short, long] = [await bytesAfter(10), await bytesAfter(20)];
  expect(long.events / short.events).toBeCloseTo(2, 1);
  expect(long.kept).toBe(short.kept);
  expect(long.kept).toBeLessThan(510_000);
});

test('tasks are listed newest first, a page at a time', async () => {
  const { reach } = await scriptedRuntime(['ok']);
  for (const input of ['a', 'b', 'c']) await reach.run({ input, user: input === 'b' ? 'bob' : 'ann' });

  const first = await reach.tasks.list({ limit: 2 });
  const second = await reach.tasks.list({ limit: 2, after: first.next });
  expect([...first.items, ...second.items].map(({ input }) => input)).toEqual(['c', 'b', 'a']);
  expect(second.next).toBeNull();
  expect((await reach.tasks.list({ user: 'bob', status: 'completed' })).items).toMatchObject([
    { input: 'b', output: 'ok' },
  ]);
  await expect(reach.task('nothing').wait()).rejects.toMatchObject({ code: 'task_not_found' });
});

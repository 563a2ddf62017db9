import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { digest, link } from '#internal/journal/chain.js';
import { inStore } from '../support/database.js';
import { latch, scriptedRuntime, spyTool } from '../support/runtime.js';

test('each event is chained to all before it, across a resume', async () => {
  const { reach, folder } = await scriptedRuntime([call('send', { to: '张三' }), 'ok'], {
    tools: [spyTool('send', 'external')],
  });
  const { id, pending } = await reach.run({ input: 'Go' });
  await (await reach.approvals.approve(pending[0].id)).wait();

  const rows = await inStore(folder, 'SELECT * FROM events ORDER BY seq');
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

  await inStore(folder, 'UPDATE tasks SET epoch = epoch + 1');
  reply.open(call('save'));
  await expect.poll(() => model.requests[0].signal.aborted).toBe(true);
  expect([save.calls, await handle.journal()]).toEqual([[], before]);
});

test('a commit that fails stops the task before its side effect, and it can be resumed', async () => {
  const save = spyTool('save', 'write');
  // A cluster's workers would take up any other task again by themselves.
  const { reach, folder } = await scriptedRuntime([call('save'), 'ok'], { tools: [save], origin: 'cli' });
  await inStore(folder, "CREATE UNIQUE INDEX broken ON events (task) WHERE type IN ('task.submitted', 'tool.started')");
  const handle = await reach.submit({ input: 'Go' });
  await expect(handle.wait()).rejects.toThrow(/unique/i);
  expect(save.calls).toEqual([]);

  await inStore(folder, 'DROP INDEX broken');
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
    const sum = async (query) => Number(Object.values((await inStore(folder, query))[0])[0]);
    return {
      events: await sum('SELECT SUM(LENGTH(payload)) FROM events'),
      kept: await sum('SELECT SUM(LENGTH(content)) FROM artifacts'),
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

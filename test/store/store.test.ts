import { call } from 'agent-reach/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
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
  // Whoever comes later hears of it too, and does not wait for a run that is over.
  await expect(Array.fromAsync(handle.events())).rejects.toThrow(/unique/i);
  await expect(handle.wait()).rejects.toThrow(/unique/i);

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

function warnings() {
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([message, { type, code } = {}]) => `${type} ${code} ${message}`).join('\n');
}

test('a task that cannot be read is named in lists, and hides no other', async () => {
  const warned = warnings();
  const { reach, folder } = await scriptedRuntime([call('send')], {
    tools: [spyTool('send', 'external')],
    replays: false,
  });
  const sound = await reach.run({ input: 'Sound', thread: 'a' });
  const { id, createdAt } = await reach.run({ input: 'Damaged', thread: 'b', user: 'ann' });
  await inStore(folder, `UPDATE events SET payload = '{' WHERE task = '${id}'`);

  const failure = { code: 'store_damaged', message: expect.stringContaining(id) };
  expect((await reach.tasks.list()).items).toMatchObject([
    { id, user: 'ann', thread: 'b', createdAt, status: 'failed', failure },
    sound,
  ]);
  expect((await reach.threads.list()).items).toMatchObject([{ title: failure.message }, { title: 'Sound' }]);
  expect(await reach.approvals.list()).toEqual(sound.pending);
  expect(warned()).toMatch(new RegExp(`^AgentReachWarning store_damaged .*${id}`));
  await expect(reach.task(id).get()).rejects.toMatchObject(failure);
});

test('a task that cannot be read keeps no other from being recovered', async () => {
  warnings();
  const first = await scriptedRuntime(() => new Promise(() => {}));
  const [damaged, sound] = [await first.reach.submit({ input: 'One' }), await first.reach.submit({ input: 'Two' })];
  await first.reach.close();
  await inStore(first.folder, `UPDATE events SET payload = '{' WHERE task = '${damaged.id}'`);

  const { reach } = await scriptedRuntime(['ok'], { folder: first.folder });
  await reach.recover();
  expect(await reach.task(sound.id).wait()).toMatchObject({ status: 'completed' });
});

test('a listener that throws stops no task', async () => {
  const warned = warnings();
  const { reach } = await scriptedRuntime(['ok']);
  reach.activity.listen(() => {
    throw new Error('Oops');
  });
  const handle = await reach.submit({ input: 'Go' });
  expect((await Array.fromAsync(handle.events())).at(-1)).toMatchObject({ type: 'task.finished', status: 'completed' });
  expect(warned()).toMatch(/^AgentReachWarning listener_failed .*Oops/);
});

test('a secret in the history that came with a request is not stored', async () => {
  const secret = 'sk-0123456789abcdefghij';
  vi.stubEnv('OTHER_API_KEY', secret);
  onTestFinished(() => vi.unstubAllEnvs());
  const { reach } = await scriptedRuntime(['ok']);
  const { id } = await reach.run({ input: 'Go on', history: `user: my key is ${secret}` });
  const stored = JSON.stringify(await reach.task(id).journal());
  expect([stored.includes('my key is'), stored.includes(secret)]).toEqual([true, false]);
});

test("a member's fork has that member's roles, not those of whoever sent the original", async () => {
  const { reach } = await scriptedRuntime(['ok']);
  const { id: thread } = await reach.threads.share({ title: 'Team', members: ['bob'] }, { user: 'ann' });
  const { id } = await reach.run({ input: 'Go', thread, user: 'ann', roles: ['finance'], domains: ['payroll'] });

  const fork = await reach.task(id).fork({}, { user: 'bob', roles: ['intern'] });
  await fork.wait();
  const [{ speaker, roles, domains }] = await fork.journal();
  expect({ speaker, roles, domains }).toEqual({ speaker: 'bob', roles: ['intern'] });
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { call } from 'agent-reach/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { world } from '../security/world.js';
import { assertStoreReplays } from '../support/replay-tasks.js';
import { lastTold, latch, scratchFolder, scriptedRuntime, spyTool } from '../support/runtime.js';
import { openAdder } from './rollback-child.js';

const write = (path, content) => call('write_file', { path, content });
const read = (path) => call('read_file', { path });

describe('concurrent changes', () => {
  test('to one file from two runtimes lose no update, as each loser tries again', async () => {
    const counter = ({ messages }) => {
      const { call: last, text, failed } = messages.at(-1);
      if (last?.name === 'read_file') return write('count', `${Number(/\d+/.exec(text)[0]) + 1}`);
      return last && !failed ? 'Over.' : read('count');
    };
    const options = { tools: ['read_file', 'write_file'], agent: { limits: { steps: 50 } }, folder: scratchFolder() };
    const [one, two] = [await scriptedRuntime(counter, options), await scriptedRuntime(counter, options)];
    await one.reach.tools.call('write_file', { path: 'count', content: '0' });
    await Promise.all([one, two, one, two, one, two].map(({ reach }) => reach.run({ input: 'Count' })));

    expect(readFileSync(join(options.folder, 'workspace/count'), 'utf8')).toBe('6');
    expect((await one.reach.audit.list()).items.map(({ error }) => error?.code)).toContain('conflict');
  });

  test('to a resource whose tool keeps no version take turns, and a stale one is refused', async () => {
    let inside = 0;
    const assess = () => ({ resources: ['ticket:1'] });
    const get = spyTool('get', 'read', undefined, { assess });
    const set = spyTool('set', 'write', async () => [++inside, await nextTurn(), inside--][0], { assess });
    const interfere = async () => {
      const results = await Promise.all([1, 2, 3].map(() => reach.tools.call('set')));
      expect(results.map(({ data }) => data)).toEqual([1, 1, 1]);
      return call('set');
    };
    const { reach, model } = await scriptedRuntime([call('get'), interfere, 'Over.'], { tools: [get, set] });
    expect(await reach.run({ input: 'Go' })).toMatchObject({ status: 'completed' });
    expect([set.calls.length, lastTold(model)]).toEqual([3, expect.stringContaining('conflict')]);
  });

  test('are not held up for good by a call whose task was cancelled', async () => {
    const begun = latch();
    const run = ({ hang }) => (hang ? new Promise(begun.open) : 'done');
    const set = spyTool('set', 'write', run, { assess: () => ({ resources: ['ticket:1'] }) });
    const { reach } = await scriptedRuntime([call('set', { hang: true })], { tools: [set] });
    const handle = await reach.submit({ input: 'Go' });
    await expect.poll(() => set.calls).toHaveLength(1);
    await handle.cancel();
    expect(await reach.tools.call('set')).toMatchObject({ status: 'ok' });
  });

  test('give up on a lock that is held for a minute', async () => {
    const held = latch();
    const set = spyTool('set', 'write', () => held.opened, {
      timeoutMs: 600_000,
      assess: () => ({ resources: ['ticket:1'] }),
    });
    const { reach } = await scriptedRuntime([], { tools: [set] });
    const first = reach.tools.call('set');
    await expect.poll(() => set.calls).toHaveLength(1);
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    const second = reach.tools.call('set');
    const [expire] = await vi.waitUntil(() => timers.mock.calls.find(([, ms]) => ms === 60_000));
    expire();
    expect(await second).toMatchObject({ status: 'retryable', error: { code: 'resource_busy' } });
    held.open();
    expect(await first).toMatchObject({ status: 'ok' });
  });

  test('void an approval, which was given for another diff', async () => {
    const w = await world();
    w.write('README.md', 'Old\n');
    const { reach, model } = await w.open([write(join(w.folder, 'README.md'), 'New\n')]);
    const { pending } = await reach.run({ input: 'Go' });
    expect(pending[0].diff).toContain('-Old\n+New');
    w.write('README.md', 'Mine\n');
    await (await reach.approvals.approve(pending[0].id)).wait();
    expect([w.read('README.md'), lastTold(model)]).toEqual(['Mine\n', expect.stringContaining('conflict')]);
  });
});

describe('a rollback', () => {
  const approveAll = async (reach, task) =>
    task.status === 'waiting'
      ? approveAll(reach, await (await reach.approvals.approve(task.pending[0].id)).wait())
      : task;

  test('undoes writes, moves and deletes, spares later changes, and lists what stands', async () => {
    const w = await world();
    for (const name of ['a', 'b']) w.write(`workspace/${name}`, `old ${name}`);
    const { reach } = await w.open([
      [
        write('a', 'one'),
        write('a', 'two'),
        call('move_file', { from: 'a', to: 'moved' }),
        write('new', ''),
        write('kept', 'x'),
      ],
      [call('delete_file', { path: 'b' }), call('mail', { to: 'ann' })],
    ]);
    const { id } = await approveAll(reach, await reach.run({ input: 'Go' }));
    w.write('workspace/kept', 'Changed by hand');

    const report = await reach.task(id).rollback();
    const files = () => ['a', 'b', 'moved', 'new', 'kept'].map((name) => w.read(`workspace/${name}`));
    expect(files()).toEqual(['old a', 'old b', undefined, undefined, 'Changed by hand']);
    expect(report.undone.map(({ tool }) => tool)).toEqual([
      'delete_file',
      'write_file',
      'move_file',
      'write_file',
      'write_file',
    ]);
    expect(report.remaining).toMatchObject([
      { tool: 'mail' },
      { args: { path: 'kept' }, reason: expect.stringContaining('changed since') },
    ]);

    w.write('workspace/a', 'two');
    expect(await reach.task(id).rollback()).toEqual(report);
    expect(files()[0]).toBe('two');
  });

  test('does not claim to have undone a write once the workspace has moved', async () => {
    const { reach: first, folder } = await scriptedRuntime([write('a', 'new'), 'Over.'], { tools: ['write_file'] });
    const { id } = await first.run({ input: 'Go' });
    await first.close();
    const workspace = join(folder, 'elsewhere');
    renameSync(join(folder, 'workspace'), workspace);

    const { reach } = await scriptedRuntime([], { tools: ['write_file'], folder, workspace });
    expect(await reach.task(id).rollback()).toMatchObject({
      undone: [],
      remaining: [{ reason: expect.stringContaining('has moved') }],
    });
    expect(readFileSync(join(workspace, 'a'), 'utf8')).toBe('new');
  });

  test('goes back through several changes to a resource whose tool keeps no version', async () => {
    const undone = [];
    const set = spyTool('set', 'write', undefined, {
      assess: () => ({ resources: ['r'] }),
      undo: ({ args }) => undone.push(args.n),
    });
    const { reach } = await scriptedRuntime([[call('set', { n: 1 }), call('set', { n: 2 })], 'Over.'], {
      tools: [set],
    });
    await reach.task((await reach.run({ input: 'Go' })).id).rollback();
    expect(undone).toEqual([2, 1]);
  });

  test("is refused for a task that has not ended, or is another user's", async () => {
    const { reach } = await scriptedRuntime([call('send')], { tools: [spyTool('send', 'external')] });
    const handle = reach.task((await reach.run({ input: 'Go' })).id);
    await expect(handle.rollback()).rejects.toMatchObject({ code: 'task_unfinished' });
    await expect(handle.rollback({ user: 'eve' })).rejects.toMatchObject({ code: 'task_not_found' });
  });

  test.each(['cli', 'server'])('that is killed half way goes on from there (%s)', async (origin) => {
    const folder = scratchFolder();
    await using reach = await openAdder(folder, origin);
    const { id } = await reach.run({ input: 'Go' });
    const child = fileURLToPath(new URL('rollback-child.js', import.meta.url));
    expect(await once(spawn(process.execPath, [child, folder, origin, id]), 'exit')).toEqual([null, 'SIGKILL']);

    expect(await reach.task(id).rollback()).toMatchObject({ undone: { length: 3 }, remaining: [] });
    expect(readFileSync(join(folder, 'undone'), 'utf8')).toBe('30 20 10 ');
    await assertStoreReplays([(work) => work(reach)]);
  });
});

describe('on a spent budget', () => {
  async function spend(onLimit, limits) {
    const w = await world();
    const { reach } = await w.open(
      [1, 2, 3, 4, 5].map((n) => write('n', `${n}`)),
      { agent: { onLimit, limits } },
    );
    return { reach, task: await reach.run({ input: 'Go' }), written: () => w.read('workspace/n') };
  }

  test.each([
    ['report', '2'],
    ['rollback', undefined],
  ])('an agent that is set to %s fails, leaving %s', async (onLimit, left) => {
    const { task, written } = await spend(onLimit, { steps: 2 });
    expect([task.failure.code, written()]).toEqual(['step_limit', left]);
  });

  test.each([
    ['steps', 'step_limit'],
    ['toolCalls', 'tool_call_limit'],
  ])('of %s, a person may extend it, and then refuse to', async (budget, code) => {
    const { reach, task, written } = await spend('handover', { [budget]: 2 });
    expect([task.pending, written()]).toMatchObject([[{ tool: 'extend_budget', args: { budget } }], '2']);
    const again = await (await reach.approvals.approve(task.pending[0].id)).wait();
    expect([again.status, written()]).toEqual(['waiting', '4']);
    const last = await (await reach.approvals.deny(again.pending[0].id)).wait();
    expect([last.failure?.code, written()]).toEqual([code, '4']);
  });
});

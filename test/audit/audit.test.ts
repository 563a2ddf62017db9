import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { call } from 'agent-reach/testing';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { chainFault } from '#internal/audit/chain-check.js';
import { digest, link } from '#internal/journal/chain.js';
import { embeddedOnly, inStore } from '../support/database.js';
import { scratchFolder, scriptedRuntime, spyTool } from '../support/runtime.js';

const SCRIPT = [
  { text: 'Looking it up.', calls: [call('look', { q: 1 }), call('forbidden')] },
  call('send', { to: 'bob' }),
  'Over.',
];

function open(folder, options = {}) {
  const tools = [spyTool('look', 'read', (_, { user }) => `${user}-found `.repeat(2000)), spyTool('send', 'external')];
  const policy = { rules: [{ name: 'mail', decision: 'allow', tool: 'send', destination: { to: 'bob' } }] };
  return scriptedRuntime(({ turn }) => SCRIPT[turn % 3], { tools, policy, folder, embedder: 'none', ...options });
}

/** Two tasks, each signed by a runtime of its own. */
async function recorded() {
  const folder = scratchFolder();
  const ids = [];
  for (const user of ['ann', 'cy']) {
    const { reach } = await open(folder, { replays: false });
    ids.push((await reach.run({ input: 'Go', user })).id);
    await reach.close();
  }
  return { folder, data: join(folder, '.reach'), ids };
}

/** Numbers and hashes rows afresh, as someone who knows the format would. */
function rechained(task, rows) {
  let hash = task;
  return rows.map((row, position) => {
    const renumbered = { ...row, seq: position + 1 };
    hash = link(hash, renumbered, digest(row.payload));
    return { ...renumbered, hash };
  });
}

async function rewrite(folder, task, change) {
  const rows = await inStore(folder, `SELECT * FROM events WHERE task = '${task}' ORDER BY seq`);
  const changed = change(rows.map((row) => ({ ...row, seq: Number(row.seq) })));
  const values = changed.map(
    (row) => `(${Object.values(row).map((value) => `'${`${value}`.replaceAll("'", "''")}'`)})`,
  );
  await inStore(folder, `DELETE FROM events WHERE task = '${task}'`);
  await inStore(folder, `INSERT INTO events VALUES ${values}`);
}

const EDITS = {
  edited: (rows) => rows.map((row) => ({ ...row, payload: row.payload.replace('"bob"', '"eve"') })),
  removed: (rows) => rows.toSpliced(4, 1),
  reordered: (rows) => rows.with(3, { ...rows[4], seq: 4 }).with(4, { ...rows[3], seq: 5 }),
  'cut off': (rows) => rows.slice(0, -3),
  added: (rows) => [...rows, { ...rows[4], seq: rows.length + 1 }],
};

test('the audit says who did what and why, and lists each refusal', async () => {
  const { reach } = await open(scratchFolder());
  const { id } = await reach.run({ input: 'Tell Bob', user: 'ann' });
  const common = {
    taskId: id,
    user: 'ann',
    agent: 'helper',
    tokens: expect.any(Number),
    durationMs: expect.any(Number),
  };
  expect((await reach.audit.list()).items.toSorted((a, b) => a.tool.localeCompare(b.tool))).toMatchObject([
    { ...common, tool: 'forbidden', decision: 'denied', error: { code: 'unknown_tool' } },
    { ...common, tool: 'look', args: { q: 1 }, intent: 'Looking it up.', decision: 'allowed', status: 'ok' },
    { ...common, tool: 'send', intent: 'Tell Bob', rule: 'mail', result: 'done' },
  ]);
  expect((await reach.audit.list({ decision: 'denied' })).items).toHaveLength(1);
  expect((await reach.audit.list({ user: 'eve' })).items).toEqual([]);
});

describe('verify', () => {
  const faultsIn = async (folder, head?) => (await (await open(folder)).reach.audit.verify({ head })).faults;

  test('passes what two runtimes wrote side by side', async () => {
    const folder = scratchFolder();
    const runtimes = [(await open(folder)).reach, (await open(folder)).reach];
    await Promise.all(
      [...runtimes, ...runtimes].map((reach) => reach.run({ input: 'Go' }).then(() => reach.audit.head())),
    );
    expect(await runtimes[0].audit.verify()).toMatchObject({ ok: true, tasks: 4, unsigned: [] });
  });

  test('passes summaries that were cleared, as a migration may', async () => {
    const { folder } = await recorded();
    await inStore(folder, 'UPDATE tasks SET summary = NULL');
    expect(await faultsIn(folder)).toEqual([]);
  });

  test('passes the summaries of tasks that wait, go on and end while it reads', async () => {
    const { reach } = await open(scratchFolder(), { policy: {} });
    const waiting = await Promise.all(Array.from({ length: 30 }, () => reach.run({ input: 'Go' })));
    let ended = false;
    const ends = waiting.map(async ({ pending }) => (await reach.approvals.approve(pending[0].id)).wait());
    Promise.all(ends).finally(() => (ended = true));
    while (!ended) {
      expect((await reach.audit.verify()).faults).toEqual([]);
      await setImmediate();
    }
  });

  describe.each(Object.entries(EDITS))('finds an event that was %s', (_, edit) => {
    test.each(['as they were', 'recomputed'])('with the hashes %s', async (hashes) => {
      const { folder, ids } = await recorded();
      await rewrite(folder, ids[0], (rows) => (hashes === 'recomputed' ? rechained(ids[0], edit(rows)) : edit(rows)));
      expect(await faultsIn(folder)).toMatchObject([{ task: ids[0] }]);
    });
  });

  const DELETE_LAST =
    "DELETE FROM events WHERE task IN (SELECT id FROM tasks WHERE owner = 'cy'); DELETE FROM tasks WHERE owner = 'cy'";

  test.each([
    [
      'artifact_changed',
      "UPDATE artifacts SET content = substr(content, 2) WHERE length(content) > 9000 AND owner = 'cy'",
    ],
    ['artifact_missing', "DELETE FROM artifacts WHERE length(content) > 9000 AND owner = 'cy'"],
    ['task_changed', "UPDATE tasks SET owner = 'eve' WHERE owner = 'cy'"],
    ['task_changed', "UPDATE tasks SET status = 'failed'"],
    ['task_changed', "UPDATE tasks SET status = 'waiting'"],
    ['task_changed', 'UPDATE tasks SET tainted = 0'],
    ['task_missing', DELETE_LAST],
    ['summary_changed', `UPDATE tasks SET summary = replace(summary, '"input":', '"input":1')`],
    ['summary_changed', "UPDATE tasks SET summary = '{', stopped_at = NULL"],
    ['summary_changed', 'UPDATE tasks SET summary = NULL, stopped_at = 1'],
    ['summary_changed', 'UPDATE tasks SET created_at = created_at * 2'],
    ['checkpoint_changed', "UPDATE checkpoints SET body = replace(body, 'seals', 'seaIs')"],
    ['checkpoint_missing', 'DELETE FROM checkpoints WHERE number = 1'],
    ['checkpoint_missing', `${DELETE_LAST}; DELETE FROM checkpoints WHERE body LIKE '%"previous":"_%,%'`],
    ['checkpoint_missing', 'DELETE FROM checkpoints; DELETE FROM events; DELETE FROM tasks'],
  ])('finds %s after %s, and still does after more work', async (code, statement) => {
    const { folder } = await recorded();
    for (const each of statement.split(';')) await inStore(folder, each);
    const { reach } = await open(folder);
    expect((await reach.audit.verify()).faults.map((fault) => fault.code)).toContain(code);
    await reach.run({ input: 'Go', user: 'dee' });
    expect((await reach.audit.verify()).faults.map((fault) => fault.code)).toContain(code);
  });

  test(
    'finds a data folder that was put back to an older copy, key and all, by a head kept elsewhere',
    embeddedOnly,
    async () => {
      const { folder, data } = await recorded();
      const copy = scratchFolder();
      cpSync(data, join(copy, '.reach'), { recursive: true });
      const { reach } = await open(folder);
      await reach.run({ input: 'Go' });
      const head = JSON.parse((await Array.fromAsync(reach.audit.export())).at(-1));
      expect([await faultsIn(folder, head), await faultsIn(copy)]).toEqual([[], []]);
      expect(await faultsIn(copy, head)).toMatchObject([{ code: 'checkpoint_missing' }]);
    },
  );

  test('does not pass without the key', embeddedOnly, async () => {
    const { folder, data } = await recorded();
    rmSync(join(data, 'audit.key'));
    expect((await faultsIn(folder))[0]).toMatchObject({ code: 'key_changed' });
  });

  test('finds any change to a signed chain, whatever is recomputed', async () => {
    const row = fc.record({
      at: fc.nat(3),
      type: fc.constantFrom('a', 'b'),
      path: fc.string({ unit: fc.constantFrom('a', '\n'), maxLength: 2 }),
      payload: fc.json({ maxDepth: 1 }),
    });
    const property = fc.property(
      fc.array(row, { minLength: 1 }),
      fc.nat(),
      fc.nat(2),
      fc.array(row, { maxLength: 2 }),
      (events, at, removed, added) => {
        const rows = rechained('t', events);
        const seals = [['t', rows.length, rows.at(-1).hash]];
        const changed = rechained('t', events.toSpliced(at % events.length, removed, ...added));
        const isIntact = JSON.stringify(changed.slice(0, rows.length)) === JSON.stringify(rows);
        return (
          chainFault('t', rows, seals) === undefined && isIntact === (chainFault('t', changed, seals) === undefined)
        );
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

test('an export holds all that it takes to check the chain elsewhere', async () => {
  const { folder, ids } = await recorded();
  const lines = (await Array.fromAsync((await open(folder)).reach.audit.export())).map((line) => JSON.parse(line));
  const rows = lines
    .filter(({ task }) => task === ids[1])
    .map((line) => ({ ...line, payload: JSON.stringify(line.payload) }));
  const [checkpoint, head] = lines.slice(-2);
  expect(head).toMatchObject({ kind: 'head', digest: digest(checkpoint.body) });
  expect(JSON.parse(checkpoint.body).seals).toEqual([[ids[1], rows.length, rechained(ids[1], rows).at(-1).hash]]);
});

describe('erasing', () => {
  test('a user leaves tombstones, and nothing of theirs on disk', embeddedOnly, async () => {
    const folder = scratchFolder();
    const { reach } = await open(folder, { policy: {} });
    const user = 'zhaoling';
    await reach.run({ input: 'Go', user });
    await reach.profiles.update(user, { phone: `${user}-phone` });
    await reach.memory.add({ user, text: 'Xylophones are my hobby' });
    const { data: written } = await reach.tools.call('write_file', { path: 'a', content: '' }, { user });
    const other = await reach.run({ input: 'Go', user: 'cy' });

    expect([written.path, await reach.audit.erase(user)]).toEqual(['a', { erased: 2 }]);
    expect(await reach.audit.verify()).toMatchObject({ ok: true, tasks: 1, erased: 2 });
    expect(await reach.approvals.list()).toEqual(other.pending);
    await reach.close();
    expect(existsSync(join(folder, '.reach/workspaces', user))).toBe(false);
    expect(
      readFileSync(join(folder, '.reach/reach.db'), 'latin1').match(/.{0,30}(zhaoling|xylophon).{0,30}/gi),
    ).toBeNull();
  });

  test('by age takes whole threads, and the artifacts that nothing else uses', async () => {
    const { reach } = await open(scratchFolder());
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 40 * 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    const old = await reach.run({ input: 'Go', user: 'cy' });
    for (const thread of ['over', 'goes on']) await reach.run({ input: 'Go', user: 'ann', thread });
    const { kept } = (await reach.task(old.id).journal()).find((event) => event.kept);
    vi.useRealTimers();
    await reach.run({ input: 'Go', user: 'ann', thread: 'goes on' });

    expect(await reach.audit.prune({ days: 30 })).toEqual({ erased: 2 });
    expect(await reach.audit.verify()).toMatchObject({ ok: true, tasks: 2, erased: 2 });
    expect(await reach.tools.call('read_artifact', { handle: kept.artifact }, { user: 'cy' })).toMatchObject({
      status: 'not_found',
    });
  });

  test("by age keeps a thread that has an old task waiting, and not another user's of that name", async () => {
    const { reach } = await scriptedRuntime(() => call('send'), { tools: [spyTool('send', 'external')] });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 40 * 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    for (const user of ['cy', 'ann']) {
      const task = reach.task((await reach.run({ input: 'Go', user, thread: 'same' })).id);
      await task.cancel();
      await task.wait();
    }
    expect(await reach.run({ input: 'Go', user: 'ann', thread: 'same' })).toMatchObject({ status: 'waiting' });
    vi.useRealTimers();

    expect(await reach.audit.prune({ days: 30 })).toEqual({ erased: 1 });
    expect((await reach.tasks.list()).items).toMatchObject([{ user: 'ann' }, { user: 'ann' }]);
  });

  test('by age spares a task that was backdated', async () => {
    const { folder, ids } = await recorded();
    await rewrite(folder, ids[0], (rows) =>
      rechained(
        ids[0],
        rows.map((row) => ({ ...row, at: 1 })),
      ),
    );
    const { reach } = await open(folder);
    expect([await reach.audit.prune({ days: 30 }), (await reach.audit.verify()).ok]).toEqual([{ erased: 0 }, false]);
  });

  test('by age spares the whole thread of a task that fails verification, and no other', async () => {
    const { reach, folder } = await open(scratchFolder(), { replays: false });
    const ids = [];
    for (const thread of ['a', 'a', 'b', undefined]) ids.push((await reach.run({ input: 'Go', thread })).id);
    await rewrite(folder, ids[1], EDITS.edited);
    await setTimeout(5);
    expect(await reach.audit.prune({ days: 0 })).toEqual({ erased: 2 });
    expect(await inStore(folder, 'SELECT thread FROM tasks')).toEqual([{ thread: 'a' }, { thread: 'a' }]);
  });

  test('by age spares a waiting task that was marked as ended', async () => {
    const { reach, folder } = await open(scratchFolder(), { replays: false, policy: {} });
    const task = await reach.run({ input: 'Go' });
    await inStore(folder, "UPDATE tasks SET status = 'completed'");
    await setTimeout(5);
    expect([task.status, await reach.audit.prune({ days: 0 })]).toEqual(['waiting', { erased: 0 }]);
    expect((await reach.audit.verify()).faults).toMatchObject([{ code: 'task_changed', task: task.id }]);
  });
});

test('verify finds that the conversation which a fork went on from is gone', async () => {
  const { reach, folder } = await scriptedRuntime(['ok'], { replays: false });
  const fork = await reach.task((await reach.run({ input: 'Go' })).id).fork();
  await fork.wait();
  await inStore(folder, `DELETE FROM artifacts WHERE id = '${(await fork.journal())[0].conversation}'`);
  expect((await reach.audit.verify()).faults).toMatchObject([{ code: 'artifact_missing', task: fork.id }]);
});

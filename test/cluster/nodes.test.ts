import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { call } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { databaseFor, inStore } from '../support/database.js';
import { latch, openRuntime, scratchFolder, scriptedRuntime, spyTool, untilAborted } from '../support/runtime.js';

const echo = ({ messages }) => `Re: ${messages.at(-1).text}`;

/** A node that runs no tasks, and `count` that do, all alike. */
async function nodes(script, options = {}, count = 1) {
  const folder = scratchFolder();
  const open = (more) => scriptedRuntime(script, { folder, ...options, ...more });
  const [front, ...workers] = await Promise.all([open({ worker: false }), ...Array.from({ length: count }, open)]);
  for (const { reach } of workers) await reach.recover();
  return { front: front.reach, frontModel: front.model, workers, folder, open };
}

describe('a node that runs no tasks', () => {
  test('streams the text of one that runs elsewhere, as it arrives', async () => {
    const [more, rest] = [latch(), latch()];
    const parts = ['第一段。'.repeat(3000), ' Then', ' the end.'];
    const model = {
      id: 'slow/model',
      async generate({ onText }) {
        onText(parts[0]);
        await more.opened;
        onText(parts[1]);
        await rest.opened;
        onText(parts[2]);
        return { model: 'slow', text: parts.join(''), calls: [], usage: { inputTokens: 1, outputTokens: 1 } };
      },
    };
    const { front } = await nodes([], { model });
    const handle = await front.submit({ input: 'Go' });
    let text = '';
    const stored = [];
    for await (const event of handle.events()) {
      if (event.type === 'text.delta') text += event.text;
      else stored.push(event);
      if (text === parts[0]) more.open();
      if (text === parts[0] + parts[1]) rest.open();
    }
    expect([text, stored]).toEqual([parts.join(''), await handle.journal()]);
  });

  test('approves and cancels what a worker runs', async () => {
    const send = spyTool('send', 'external');
    const script = [call('send'), ({ signal }) => untilAborted(signal)];
    const { front, frontModel, workers } = await nodes(script, { tools: [send] });
    const { id, pending } = await front.run({ input: 'Go' });
    await front.approvals.approve(pending[0].id);
    await expect.poll(() => workers[0].model.requests).toHaveLength(2);
    await front.task(id).cancel();

    expect(await front.task(id).wait()).toMatchObject({ status: 'cancelled' });
    expect([send.calls, frontModel.requests]).toEqual([[{}], []]);
  });

  test('lets its readers finish while it drains', async () => {
    const reply = latch();
    const { front, workers } = await nodes([() => reply.opened]);
    const waiting = (await front.submit({ input: 'Go' })).wait();
    await expect.poll(() => workers[0].model.requests).toHaveLength(1);
    const closing = front.close({ drainMs: 30_000 });
    reply.open('Done.');
    expect(await waiting).toMatchObject({ output: 'Done.' });
    await closing;
  });
});

describe('workers', () => {
  test('take only as many tasks as they have room for, and leave no job behind', async () => {
    const reply = latch();
    const { front, workers, folder } = await nodes([() => reply.opened], { limits: { runningTasks: 2 } }, 2);
    const handles = await Promise.all(Array.from({ length: 7 }, () => front.submit({ input: 'Go' })));
    await expect.poll(() => workers.map(({ model }) => model.requests.length)).toEqual([2, 2]);
    expect(await inStore(folder, 'SELECT 1 FROM tasks WHERE holder IS NULL')).toHaveLength(3);

    reply.open('ok');
    for (const handle of handles) expect(await handle.wait()).toMatchObject({ status: 'completed' });
    await expect.poll(() => inStore(folder, 'SELECT 1 FROM pgboss.job')).toEqual([]);
  });

  test("keep each thread's order, whichever node a task is sent to", async () => {
    const { front, workers } = await nodes(echo, {}, 2);
    const inputs = [...'abcdefgh'];
    const converse = async (thread) => {
      const handles = [];
      for (const [n, input] of inputs.entries()) {
        handles.push(await [front, workers[0].reach][n % 2].submit({ input, thread }));
      }
      return handles.at(-1).wait();
    };
    await Promise.all(['t', 'u', 'v'].map(converse));

    const finals = workers
      .flatMap(({ model }) => model.requests)
      .filter(({ messages }) => messages.at(-1).text === 'h');
    const heard = finals.map(({ messages }) => messages.flatMap(({ text }) => text ?? []));
    expect(heard).toEqual([inputs, inputs, inputs]);
  });

  test('leave a task whose agent they lack to one that has it', async () => {
    const { front, folder, open } = await nodes(echo, {}, 0);
    const stranger = await openRuntime({ model: (await open({ worker: false })).model, agents: { other: {} } }, folder);
    const handle = await front.submit({ input: 'One' });
    expect(await stranger.run({ input: 'Two' })).toMatchObject({ output: 'Re: Two' });
    expect(await handle.get()).toMatchObject({ status: 'queued' });

    await (await open()).reach.recover();
    expect(await handle.wait()).toMatchObject({ output: 'Re: One' });
  });

  test('hand over their tasks when they close', async () => {
    const { front, workers, folder } = await nodes(({ signal }) => untilAborted(signal));
    const handle = await front.submit({ input: 'Go' });
    await expect.poll(() => workers[0].model.requests).toHaveLength(1);
    await (await scriptedRuntime(echo, { folder })).reach.recover();
    await workers[0].reach.close();
    expect(await handle.wait()).toMatchObject({ output: 'Re: Go' });
  });
});

describe('limits hold over all nodes', () => {
  test('on the queue, and on each user', async () => {
    const limits = { runningTasks: 1, queuedTasks: 5, tasksPerUser: 4 };
    const { front, open } = await nodes(echo, { limits }, 0);
    const other = (await open({ worker: false })).reach;
    const accepted = async (user) => {
      const sending = Array.from({ length: 10 }, (_, n) => [front, other][n % 2].submit({ input: 'Go', user }));
      const codes = await Promise.all(
        sending.map((each) =>
          each.then(
            () => 'ok',
            ({ code }) => code,
          ),
        ),
      );
      expect(new Set(codes)).toEqual(new Set(['ok', 'queue_full']));
      return codes.filter((code) => code === 'ok').length;
    };
    expect([await accepted('ann'), await accepted('bob')]).toEqual([4, 2]);
  });

  test("on a provider's requests", async () => {
    const options = { providers: { scripted: { requestsPerMinute: 1200 } }, limits: { runningTasks: 3 } };
    const { front, folder } = await nodes(echo, options, 2);
    await Promise.all(Array.from({ length: 12 }, () => front.run({ input: 'Go' })));
    const booked = (await inStore(folder, 'SELECT at FROM model_calls ORDER BY at')).map(({ at }) => at);
    expect(booked).toHaveLength(12);
    for (const [n, at] of booked.slice(1).entries()) expect(at - booked[n]).toBeGreaterThan(50);
  });

  test("on a provider's tokens, with an estimate that is set right afterwards", async () => {
    const reply = latch();
    const options = { providers: { scripted: { tokensPerMinute: 2000 } }, limits: { runningTasks: 1 } };
    const { front, workers, folder } = await nodes([() => reply.opened], options, 2);
    const running = Promise.all([front.run({ input: 'One' }), front.run({ input: 'Two' })]);
    await expect.poll(() => inStore(folder, "SELECT 1 FROM events WHERE type = 'message.added'")).toHaveLength(2);
    await expect.poll(() => workers.flatMap(({ model }) => model.requests)).toHaveLength(1);
    expect(await inStore(folder, 'SELECT 1 FROM model_calls')).toHaveLength(1);

    reply.open('ok');
    expect(await running).toMatchObject([{ output: 'ok' }, { output: 'ok' }]);
  });
});

describe('a node refuses to start', () => {
  test.each([
    ['workspace', 'is not the `workspace` folder'],
    ['workspaces', 'is not the `workspaces` folder'],
    ['audit', 'The audit key'],
  ])("without the others' %s", async (key, words) => {
    const { folder } = await nodes(echo, {}, 0);
    const own = key === 'audit' ? { key: join(scratchFolder(), 'audit.key') } : scratchFolder();
    await expect(openRuntime({ [key]: own }, folder)).rejects.toMatchObject({
      code: 'cluster_mismatch',
      message: expect.stringContaining(words),
    });
  });

  test('with the volume at another path, or on an empty database when it has a history', async () => {
    const { front, folder } = await nodes(echo);
    const link = join(scratchFolder(), 'link');
    symlinkSync(folder, link);
    await expect(openRuntime({ database: await databaseFor(folder) }, link)).rejects.toThrow('another has them at');

    await front.run({ input: 'Go' });
    await front.audit.head();
    const copy = scratchFolder();
    cpSync(join(folder, '.reach'), join(copy, '.reach'), {
      recursive: true,
      filter: (file) => !/\.key\..+\.key$/.test(file),
    });
    await expect(openRuntime({}, copy)).rejects.toThrow('The database is empty');
  });

  test('on a database from a newer version, or one that is not there', async () => {
    const { folder } = await nodes(echo, {}, 0);
    await inStore(folder, 'INSERT INTO migrations VALUES (999)');
    await expect(openRuntime({}, folder)).rejects.toMatchObject({ code: 'store_too_new' });

    const database = `postgres://ann:hunter2@${encodeURIComponent(scratchFolder())}/reach`;
    const error = await openRuntime({ database }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'store_unavailable', message: expect.not.stringContaining('hunter2') });
  });
});

test('a text may hold a NUL, and a name that does is refused', async () => {
  const { front } = await nodes(echo);
  const results = await Promise.allSettled([front.run({ input: 'A\0B' }), front.run({ input: 'Go', thread: 'a\0b' })]);
  expect(results).toMatchObject([{ value: { output: 'Re: A\0B' } }, { reason: { code: 'invalid_request' } }]);
});

import { toolFailure } from 'agent-reach';
import { call } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { lastTold, latch, openRuntime, scriptedRuntime, spyTool, untilAborted } from '../support/runtime.js';

const fail = () => {
  throw new Error('Connection reset');
};

describe('retries', () => {
  test('a read waits about 1 s before its first, and twice as long before each of the others', async () => {
    const read = spyTool('read', 'read', fail, { retry: undefined });
    const quick = spyTool('quick', 'read', fail, { retry: { firstMs: 20 } });
    const { reach } = await scriptedRuntime([call('quick'), call('read')], { tools: [read, quick] });
    const handle = await reach.submit({ input: 'Go' });

    const waits = [];
    for await (const event of handle.events()) {
      if (event.type === 'tool.retried') waits.push(event.waitMs);
      if (waits.length === 4) await handle.cancel();
    }
    expect(quick.calls).toHaveLength(4);
    for (const [position, usual] of [20, 40, 80, 1000].entries()) {
      expect(Math.abs(waits[position] - usual)).toBeLessThanOrEqual(usual / 4);
    }
  });

  test('a write is never retried, unless it is idempotent, and then under one key', async () => {
    const keys = [];
    const once = spyTool('once', 'write', fail);
    const again = spyTool('again', 'write', (_, context) => (keys.push(context.idempotencyKey) < 3 ? fail() : 'ok'), {
      idempotent: true,
    });
    const reach = await openRuntime({ tools: [once, again] });

    expect(await reach.tools.call('once')).toMatchObject({
      status: 'retryable',
      error: { message: 'Connection reset' },
    });
    expect(await reach.tools.call('again')).toMatchObject({ status: 'ok' });
    expect([once.calls.length, keys.length, new Set(keys).size]).toEqual([1, 3, 1]);
  });

  test.each(['not_found', 'fatal', 'denied'])('a read that ends as %s is not retried', async (status) => {
    const read = spyTool('read', 'read', () => toolFailure(status, { message: 'No.' }));
    const reach = await openRuntime({ tools: [read] });
    expect(await reach.tools.call('read')).toMatchObject({ status, durationMs: expect.any(Number) });
    expect(read.calls).toHaveLength(1);
  });
});

describe('a fallback', () => {
  const fallback = { tool: 'search', args: ({ url }) => ({ query: url }) };

  test('is tried after the retries, and the model is told which tool answered', async () => {
    const tools = [
      spyTool('fetch', 'read', fail, { fallback }),
      spyTool('search', 'read', ({ query }) => `hits for ${query}`),
    ];
    const { reach, model } = await scriptedRuntime([call('fetch', { url: 'a' }), 'ok', 'ok'], { tools });
    await reach.run({ input: 'Go', thread: 't' });
    const told = lastTold(model);
    await reach.run({ input: 'More', thread: 't' });

    expect(tools[0].calls).toHaveLength(4);
    expect(told).toMatch(/fetch failed.*search was tried.*hits for a/s);
    expect(model.requests.at(-1).messages[2].text).toBe(told);
  });

  test('that fails too leaves the first failure to be reported', async () => {
    const search = spyTool('search', 'read', () => toolFailure('fatal', { message: 'Other' }), { fallback: 'fetch' });
    const reach = await openRuntime({ tools: [spyTool('fetch', 'read', fail, { fallback }), search] });
    expect(await reach.tools.call('fetch', { url: 'a' })).toMatchObject({ error: { message: 'Connection reset' } });
    expect(search.calls).toHaveLength(1);
  });

  test('is not used if the agent does not hold it, or to get round a refusal', async () => {
    const search = spyTool('search', 'read');
    const tools = [
      spyTool('fetch', 'read', fail, { fallback }),
      spyTool('post', 'external', undefined, { fallback }),
      search,
    ];
    const reach = await openRuntime({ tools, agents: { helper: { tools: ['fetch'] } } });
    await reach.tools.call('fetch', { url: 'a' }, { agent: 'helper' });
    await reach.tools.call('post', { url: 'a' });
    expect(search.calls).toEqual([]);
  });
});

describe('a timeout', () => {
  test('aborts the tool, and does not wait for one that ignores that', async () => {
    const signals = [];
    const hang = (_, { signal }) => new Promise(() => signals.push(signal));
    const reach = await openRuntime({
      tools: [spyTool('read', 'read', hang, { timeoutMs: 10 }), spyTool('write', 'write', hang, { timeoutMs: 10 })],
    });

    expect(await reach.tools.call('read')).toMatchObject({ status: 'retryable', error: { code: 'timeout' } });
    expect(await reach.tools.call('write')).toMatchObject({ status: 'fatal', error: { code: 'outcome_unknown' } });
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true, true, true, true]);
  });

  test('stops its clock during a nested call', async () => {
    const slow = spyTool('slow', 'read', () => new Promise((resolve) => setTimeout(resolve, 600, 'inner')));
    const outer = spyTool('outer', 'write', (_, context) => context.call('slow', {}), { timeoutMs: 400 });
    const reach = await openRuntime({ tools: [slow, outer] });
    expect(await reach.tools.call('outer')).toMatchObject({ status: 'ok', data: { status: 'ok', data: 'inner' } });
  });

  test('leaves the tool unable to make more calls', async () => {
    const late = latch();
    const inner = spyTool('inner', 'write');
    const straggle = async (_, context) => {
      await untilAborted(context.signal).catch(() => {});
      await new Promise(setImmediate);
      void context.call('inner', {});
      late.open();
    };
    const tools = [inner, spyTool('outer', 'write', straggle, { timeoutMs: 10 })];
    const { reach } = await scriptedRuntime([call('outer'), () => late.opened.then(() => call('none')), 'ok'], {
      tools,
    });
    expect(await reach.run({ input: 'Go' })).toMatchObject({ status: 'completed' });
    expect(inner.calls).toEqual([]);
  });
});

describe('limits', () => {
  test('calls in flight are bounded over all tasks, and nested calls do not starve', async () => {
    let [running, most] = [0, 0];
    const inner = spyTool('inner', 'read', async () => {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setTimeout(resolve, 5));
      running--;
    });
    const outer = spyTool('outer', 'read', (_, context) => context.call('inner', {}));
    const { reach } = await scriptedRuntime([[call('outer'), call('inner')], 'ok'], {
      tools: [inner, outer],
      limits: { toolCalls: 2 },
    });
    await Promise.all(Array.from({ length: 6 }, () => reach.run({ input: 'Go' })));
    expect([inner.calls.length, most]).toEqual([12, 2]);
  });

  test("a call beyond its tool's rate waits its turn", async () => {
    const limited = spyTool('limited', 'read', undefined, { rateLimit: { calls: 2, seconds: 600 } });
    const { reach } = await scriptedRuntime([[1, 2, 3].map((n) => call('limited', { n }))], { tools: [limited] });
    const handle = await reach.submit({ input: 'Go' });
    await expect
      .poll(async () => (await handle.journal()).filter(({ type }) => type === 'tool.finished'))
      .toHaveLength(2);
    await handle.cancel();
    expect(limited.calls).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test('the rate comes back with time', async () => {
    const limited = spyTool('limited', 'read', undefined, { rateLimit: { calls: 1, seconds: 0.01 } });
    const { reach } = await scriptedRuntime([[1, 2, 3].map((n) => call('limited', { n })), 'ok'], { tools: [limited] });
    expect(await reach.run({ input: 'Go' })).toMatchObject({ status: 'completed', usage: { toolCalls: 3 } });
  });
});

describe('a result', () => {
  test('is whole for code, and capped for a model', async () => {
    const rows = Array.from({ length: 2000 }, (_, id) => ({ id, name: `行\0${id}` }));
    const tools = [spyTool('rows', 'read', () => rows), spyTool('text', 'read', () => 'a\0b'.repeat(5000))];
    const { reach, model } = await scriptedRuntime([call('rows'), 'ok'], { tools });
    const events = await Array.fromAsync((await reach.submit({ input: 'Go' })).events());

    expect((await reach.tools.call('rows')).data).toEqual(rows);
    expect((await reach.tools.call('text')).data).toBe('a\0b'.repeat(5000));
    expect(lastTold(model).length).toBeLessThan(5100);
    expect(lastTold(model)).toMatch(/\d+ more characters/);
    expect(JSON.stringify(events).length).toBeLessThan(12_000);
  });

  test('that is not JSON is a failure that the model hears of', async () => {
    const reach = await openRuntime({ tools: [spyTool('big', 'read', () => 1n)] });
    expect(await reach.tools.call('big')).toMatchObject({ status: 'fatal', error: { code: 'unusable_result' } });
  });

  test('never gives the model half a character', async () => {
    const tools = [spyTool('emoji', 'read', ({ pad }) => `${'x'.repeat(pad)}${'😀'.repeat(4000)}\ud83d`)];
    const { reach, model } = await scriptedRuntime([[call('emoji', { pad: 0 }), call('emoji', { pad: 1 })], 'ok'], {
      tools,
    });
    await reach.run({ input: 'Go' });
    expect(model.requests[1].messages.slice(-2).map(({ text }) => text.isWellFormed())).toEqual([true, true]);
  });
});

test('arguments that are nested too deep fail their call, and not the task', async () => {
  const look = spyTool('look', 'read');
  const nested = (levels) => ({ name: 'look', arguments: `${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}` });
  const { reach, model } = await scriptedRuntime([nested(64), nested(65), nested(100_000), 'Done.'], { tools: [look] });
  expect(await reach.run({ input: 'Go' })).toMatchObject({ status: 'completed' });
  expect(look.calls).toHaveLength(1);
  expect(lastTold(model)).toContain('nested more than 64 levels');
});

import { defineTool } from 'agent-reach';
import { call } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { lastTold, latch, scriptedRuntime, spyTool } from '../support/runtime.js';

describe('a task', () => {
  test('calls a tool, streams its answer and reports what it used', async () => {
    const lookup = spyTool('lookup', 'read', ({ key }) => `value of ${key}`);
    const { reach, model } = await scriptedRuntime([call('lookup', { key: 'k1' }), 'It is here.'], { tools: [lookup] });

    const handle = await reach.submit({ input: 'Find k1' });
    const events = await Array.fromAsync(handle.events());

    expect(await handle.wait()).toMatchObject({
      status: 'completed',
      output: 'It is here.',
      agent: 'helper',
      user: 'local',
      usage: { steps: 2, toolCalls: 1 },
    });
    expect(lastTold(model)).toContain('value of k1');
    expect(events.flatMap((event) => (event.type === 'text.delta' ? event.text : [])).join('')).toBe('It is here.');
    expect(events).toContainEqual(
      expect.objectContaining({ type: 'tool.started', name: 'lookup', args: { key: 'k1' } }),
    );
    expect(events.at(-1)).toMatchObject({ type: 'task.finished', status: 'completed' });
  });

  test('gives a late subscriber the same events, with each reply as one delta', async () => {
    const { reach } = await scriptedRuntime(['one two three']);
    const handle = await reach.submit({ input: 'Count' });
    const live = await Array.fromAsync(handle.events());
    const late = await Array.fromAsync(reach.task(handle.id).events());

    expect(late.filter(({ type }) => type === 'text.delta')).toMatchObject([{ text: 'one two three' }]);
    expect(late.filter((event) => 'seq' in event)).toEqual(live.filter((event) => 'seq' in event));
    expect(await Array.fromAsync(handle.events({ after: late.at(-1).seq - 1 }))).toEqual([late.at(-1)]);
  });

  test('passes the context of its request to tools and not to the model', async () => {
    const whoami = spyTool('whoami', 'read', (_, { user, context }) => user.length + context.secret.length);
    const { reach, model } = await scriptedRuntime([call('whoami'), 'ok'], { tools: [whoami] });
    await reach.run({ input: 'Who?', user: 'ann', context: { secret: 'tenant-7' } });

    expect(lastTold(model)).toContain('11');
    expect(JSON.stringify(model.requests)).not.toContain('tenant-7');
  });

  test('goes on from where the output cap cut its answer', async () => {
    const { reach } = await scriptedRuntime([{ text: 'The first half, ', cut: true }, 'and the second.']);
    expect(await reach.run({ input: 'Write' })).toMatchObject({ output: 'The first half, and the second.' });
  });

  test('never takes an empty reply for an answer', async () => {
    const { reach } = await scriptedRuntime(['', 'Here.']);
    expect(await reach.run({ input: 'Speak' })).toMatchObject({ status: 'completed', output: 'Here.' });
  });

  test('fails with the error of its model', async () => {
    const { reach } = await scriptedRuntime([]);
    expect(await reach.run({ input: 'Speak' })).toMatchObject({ status: 'failed', failure: { code: 'script_ended' } });
  });

  test('sends images of the input and of results, and keeps their bytes out of the journal', async () => {
    const url = `data:image/png;base64,${'A'.repeat(20_000)}`;
    const camera = spyTool('camera', 'read', () => ({ url }), { toText: () => 'A photo', toImages: (data) => [data] });
    const { reach, model } = await scriptedRuntime([call('camera'), 'Seen.', 'Still seen.'], { tools: [camera] });
    const { id } = await reach.run({ input: 'Look', images: [url], thread: 't' });
    await reach.run({ input: 'Again', thread: 't' });

    expect(model.requests.at(-1).messages.flatMap(({ images }) => images ?? [])).toEqual([{ url }, { url }]);
    expect(JSON.stringify(await reach.task(id).journal()).length).toBeLessThan(5000);
  });
});

describe('the calls of one reply', () => {
  test('run at once if they are reads, and their results keep their order', async () => {
    const second = latch();
    const read = spyTool('read', 'read', async ({ n }) => {
      if (n === 1) await second.opened;
      else second.open();
      return `result ${n}`;
    });
    const { reach, model } = await scriptedRuntime([[call('read', { n: 1 }), call('read', { n: 2 })], 'ok'], {
      tools: [read],
    });
    await reach.run({ input: 'Go' });

    const [first, last] = model.requests[1].messages.slice(-2);
    expect([first.text, last.text]).toEqual([expect.stringContaining('result 1'), expect.stringContaining('result 2')]);
  });

  test('keep their order round a write, also one that only its arguments make a write', async () => {
    const log = [];
    const note = async ({ n }) => {
      log.push(`start ${n}`);
      await new Promise((resolve) => setTimeout(resolve, 5));
      log.push(`end ${n}`);
    };
    const tools = [
      spyTool('read', 'read', note, { assess: ({ save }) => (save ? { effect: 'write' } : {}) }),
      spyTool('write', 'write', note),
    ];
    const calls = [
      call('read', { n: 1 }),
      call('write', { n: 2 }),
      call('read', { n: 3 }),
      call('read', { n: 4, save: true }),
    ];
    const { reach } = await scriptedRuntime([calls, 'ok'], { tools });
    await reach.run({ input: 'Go' });

    expect(log).toEqual([1, 2, 3, 4].flatMap((n) => [`start ${n}`, `end ${n}`]));
  });

  test('are told apart when the provider gives them all the same id', async () => {
    const search = spyTool('search', 'write', ({ q }, { idempotencyKey }) => `${q} ${idempotencyKey}`);
    const same = (q) => ({ name: 'search', args: { q }, id: 'search:0' });
    const { reach, model } = await scriptedRuntime([same('a'), [same('b'), same('c')], 'ok'], { tools: [search] });
    await reach.run({ input: 'Go' });

    const results = model.requests.at(-1).messages.filter(({ role }) => role === 'tool');
    const lines = results.map(({ text }) => text.split('\n')[1].split(' '));
    expect(lines.map(([q]) => q)).toEqual(['a', 'b', 'c']);
    expect(new Set(lines.map(([, key]) => key)).size).toBe(3);
    expect(results.map(({ call }) => call.id)).toEqual(['search:0', 'search:0', 'search:0']);
  });
});

describe('arguments', () => {
  const schemas = {
    zod: z.object({ ids: z.array(z.number()).optional(), note: z.string().optional() }),
    json: {
      type: 'object',
      properties: { ids: { type: 'array', items: { type: 'number' } }, note: { type: 'string' } },
    },
  };

  async function attempt(input, written, cut?) {
    const save = spyTool('save', 'write', undefined, { input });
    const { reach, model } = await scriptedRuntime([{ calls: [{ name: 'save', arguments: written }], cut }, 'ok'], {
      tools: [save],
    });
    expect(await reach.run({ input: 'Go' })).toMatchObject({ status: 'completed' });
    return { ran: save.calls, told: lastTold(model) };
  }

  describe.each(Object.entries(schemas))('against a %s schema', (_, input) => {
    test.each([
      ['in a fence', '```json\n{"ids":[1]}\n```', { ids: [1] }],
      ['followed by prose', '{"note":"a } b"} That should do it.', { note: 'a } b' }],
      ['blank', '', {}],
      ['encoded twice', JSON.stringify('{"ids":[1]}'), { ids: [1] }],
      ['with an array as a string', '{"ids":"[1,2]","note":"[3]"}', { ids: [1, 2], note: '[3]' }],
    ])('are accepted %s', async (_, written, args) => {
      expect((await attempt(input, written)).ran).toEqual([args]);
    });

    test.each([
      ['of the wrong type', '{"ids":["x"]}', /ids\.0/],
      ['cut short', '{"note":"Intro', /not one complete JSON object/],
      ['cut short round a whole inner object', '{"ids":[1],"inner":{"note":"a"}', /not one complete JSON object/],
      ['of two calls run together', '{"note":"a"}{"note":"b"}', /not one complete JSON object/],
    ])('go back to the model %s', async (_, written, complaint) => {
      expect(await attempt(input, written)).toEqual({ ran: [], told: expect.stringMatching(complaint) });
    });
  });

  test('never run when the output cap ended the reply, even if they parse', async () => {
    expect(await attempt(schemas.json, '{"note":"a"}', true)).toEqual({
      ran: [],
      told: expect.stringMatching(/cut off/),
    });
  });

  test('reach the tool with the defaults and transforms of its schema', async () => {
    const input = z.object({ n: z.number().default(2), day: z.string().transform((text) => new Date(text)) });
    const year = defineTool({
      name: 'year',
      description: '',
      input,
      effect: 'read',
      run: (a) => a.day.getUTCFullYear() + a.n,
    });
    const { reach } = await scriptedRuntime([], { tools: [year] });
    expect(await reach.tools.call('year', { day: '2020-06-01' })).toMatchObject({ status: 'ok', data: 2022 });
  });

  test('of an unknown tool go back with the nearest name', async () => {
    const { reach, model } = await scriptedRuntime([call('look_up'), 'ok'], { tools: [spyTool('lookup', 'read')] });
    await reach.run({ input: 'Go' });
    expect(lastTold(model)).toMatch(/No tool named "look_up".*Did you mean "lookup"/s);
  });
});

describe('an output schema', () => {
  const agent = { output: z.object({ city: z.string(), people: z.number() }) };

  test('gets a wrong answer asked for again, with tools in play', async () => {
    const script = [
      'Paris, I think.',
      call('lookup'),
      '{"city":"Paris","people":"many"}',
      'See [1]:\n```json\n{"city":"Paris","people":2}\n```\nAnything else?',
    ];
    const { reach, model } = await scriptedRuntime(script, { agent, tools: [spyTool('lookup', 'read')] });

    expect(await reach.run({ input: 'Go' })).toMatchObject({
      status: 'completed',
      output: { city: 'Paris', people: 2 },
    });
    expect(model.requests[0].prompt.system).toContain('"people"');
    expect(lastTold(model)).toMatch(/people: .*number/);
  });

  test('fails the task when no answer ever fits', async () => {
    const { reach } = await scriptedRuntime(() => 'No.', { agent });
    expect(await reach.run({ input: 'Go' })).toMatchObject({
      status: 'failed',
      output: 'No.',
      failure: { code: 'failure_limit', message: expect.stringContaining('not JSON') },
    });
  });
});

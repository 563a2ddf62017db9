import { describe, expect, test } from 'vitest';
import { DONE, delta, finish, mockModel, piece, refuses, says, sse, stream, usage } from './mock-provider.js';

const replyTo = async (...events) => (await mockModel([stream(...events)], { retries: 0 })).ask();
const callsOf = async (...pieces) => (await replyTo(...pieces, finish('tool_calls'), DONE)).calls;
const text = (...pieces) => pieces.map((content) => delta({ content }));
const A = { id: 'a', name: 'lookup', arguments: '{"key":"A"}' };
const B = { id: 'b', name: 'lookup', arguments: '{"key":"B"}' };

describe('tool calls', () => {
  test.each([[{}], [{ index: 0 }]])('parallel calls that all come with %j stay apart', async (at) => {
    const calls = await callsOf(
      piece({ ...at, id: 'a' }, 'lookup', '{"key":'),
      piece(at, undefined, '"A"}'),
      piece({ ...at, id: 'b' }, 'lookup', '{"key":'),
      piece(at, undefined, '"B"}'),
    );
    expect(calls).toEqual([A, B]);
  });

  test('interleaved calls are joined by index', async () => {
    const calls = await callsOf(
      piece({ index: 0, id: 'a' }, 'lookup', '{"key":'),
      piece({ index: 1, id: 'b' }, 'lookup', '{"key":'),
      piece({ index: 0 }, null, '"A"}'),
      piece({ index: 1 }, null, '"B"}'),
    );
    expect(calls).toEqual([A, B]);
  });

  test.each([
    ['an empty id', { index: 0, id: '' }, ''],
    ['a fresh id', { index: 0, id: 'other' }, undefined],
    ['an unused index', { index: 7 }, undefined],
    ['the id and name again', { index: 0, id: 'a' }, 'lookup'],
    ['the name again', { index: 0 }, 'lookup'],
  ])('a later piece with %s extends the call', async (_, fields, name) => {
    expect(await callsOf(piece({ index: 0, id: 'a' }, 'lookup', '{"key":'), piece(fields, name, '"A"}'))).toEqual([A]);
  });

  test('calls without an id, or sharing one, get their own', async () => {
    const calls = await callsOf(
      piece({}, 'lookup', A.arguments),
      piece({}, 'lookup', B.arguments),
      piece({ index: 2, id: 'x' }, 'lookup', '{}'),
      piece({ index: 3, id: 'x' }, 'lookup', '{}'),
    );
    expect(calls.map((call) => call.arguments)).toEqual([A.arguments, B.arguments, '{}', '{}']);
    expect(new Set(calls.map((call) => call.id).filter(Boolean)).size).toBe(4);
  });

  test('a call without arguments is kept, and arguments sent as an object become text', async () => {
    const calls = await callsOf(
      piece({ index: 0, id: 'n' }, 'now'),
      piece({ index: 1, id: 'a' }, 'lookup', { key: 'A' }),
    );
    expect(calls).toEqual([{ id: 'n', name: 'now', arguments: '' }, A]);
  });

  test('only the end of the stream ends a call, whatever the finish reason', async () => {
    const first = piece({ index: 0, id: 'a' }, 'lookup', '1');
    const reply = await replyTo(first, finish(''), piece({ index: 0 }, '', '2'), finish('stop'), DONE);
    expect(reply.calls).toEqual([{ ...A, arguments: '12' }]);
    expect(reply.cut).toBeUndefined();
  });

  test.each([
    ['the reason says so', '{"key":"A', 'length', 7],
    ['the arguments stop short', '{"key":"A', 'tool_calls', 7],
    ['the output is as long as the cap', '{}', 'tool_calls', 64],
  ])('a call is cut when %s', async (_, args, reason, tokens) => {
    const mock = await mockModel([stream(piece({ id: 'a' }, 'lookup', args), finish(reason), usage(9, tokens), DONE)]);
    expect(await mock.ask({ sampling: { maxOutputTokens: 64 } })).toMatchObject({
      cut: true,
      calls: [{ arguments: args }],
    });
  });
});

describe('usage', () => {
  const counts = { prompt_tokens: 100, completion_tokens: 20 };

  test.each([
    [{ choices: [], usage: counts }],
    [{ choices: null, usage: counts }],
    [{ usage: counts }],
    [{ choices: [{ delta: {}, usage: counts }] }],
  ])('is read after the finish from %j', async (last) => {
    const reply = await replyTo({ choices: [] }, ...text('Hi'), finish(), last, DONE);
    expect(reply.usage).toEqual({ inputTokens: 100, outputTokens: 20 });
  });

  test.each([
    [{ prompt_tokens_details: { cached_tokens: 60 } }],
    [{ prompt_cache_hit_tokens: 60 }],
    [{ cached_tokens: 60 }],
  ])('takes the latest totals, with the cached part from %j', async (cached) => {
    const last = usage(100, 20, { ...cached, completion_tokens_details: { reasoning_tokens: 8 } });
    const reply = await replyTo(usage(100, 1), ...text('Hi'), finish(), last, DONE);
    expect(reply.usage).toEqual({ inputTokens: 100, outputTokens: 20, cachedTokens: 60, reasoningTokens: 8 });
  });

  test('is estimated, and marked so, when none comes', async () => {
    const { usage } = await replyTo(...text('北京今天晴，最高二十度。'), finish(), DONE);
    expect(usage.estimated).toBe(true);
    expect(usage.inputTokens).toBeGreaterThan(20);
    expect(usage.outputTokens).toBeGreaterThanOrEqual(12);
  });
});

describe('endings', () => {
  const call = piece({ id: 'a' }, 'lookup', A.arguments);
  const half = piece({ id: 'a' }, 'lookup', '{"key":');

  test.each([[finish('tool_calls')], [DONE]])('%j alone ends a reply only if its arguments parse', async (end) => {
    expect((await replyTo(call, end)).calls).toEqual([A]);
    await expect(replyTo(half, end)).rejects.toMatchObject({ code: 'model_unavailable' });
  });

  test('a socket left open after [DONE] holds nothing up, and is closed', async () => {
    const mock = await mockModel([(response) => response.write(sse([...text('Hi'), finish(), DONE]))]);
    expect((await mock.ask()).text).toBe('Hi');
    await expect.poll(() => mock.requests[0].socket.destroyed).toBe(true);
  });

  test.each([
    ['no end', stream(...text('Half an ans'))],
    ['an event that is not JSON', stream(...text('Half'), '{"choices":[', finish(), DONE)],
    ['an event of the wrong shape', stream(...text('Half'), delta({ tool_calls: 5 }), finish(), DONE)],
    ['a reset', (response) => response.write(sse(text('Half')), () => response.destroy())],
    ['an inner 502', stream(...text('Half'), { error: { code: 502 }, choices: [] })],
    ['an error ending', stream(...text('Half'), finish('error'), DONE)],
    ['network_error', stream(...text('Half'), finish('network_error'), DONE)],
    ['insufficient_system_resource', stream(...text('Half'), finish('insufficient_system_resource'), DONE)],
    ['an overload', stream(...text('Half'), { error: { code: 'server_is_overloaded' } })],
  ])('a stream with %s is withdrawn and tried again', async (_, broken) => {
    const reply = await (await mockModel([broken, says('Whole')])).ask();
    expect([reply.text, reply.shown, reply.withdrawals]).toEqual(['Whole', 'Whole', 1]);
  });

  test.each([
    ['no bytes', stream()],
    ['reasoning only', stream(delta({ reasoning_content: 'Hm' }), finish(), DONE)],
    ['a malformed call', stream(finish('MALFORMED_FUNCTION_CALL'), DONE)],
  ])('a reply with %s is tried again, with nothing to withdraw', async (_, broken) => {
    const reply = await (await mockModel([broken, says('Whole')])).ask();
    expect([reply.text, reply.withdrawals]).toEqual(['Whole', 0]);
  });

  test.each([
    ['model_reply_empty', 3, stream(finish(), DONE)],
    ['model_reply_cut', 1, stream(delta({ reasoning: 'Hm' }), finish('length'), DONE)],
    ['model_refused', 1, stream(...text('So'), finish('sensitive'), DONE)],
    ['context_overflow', 1, stream(finish('model_context_window_exceeded'), DONE)],
    ['model_request_invalid', 1, stream({ error: { code: 400, message: 'bad' } })],
    [
      'model_billing',
      1,
      refuses(200, { choices: null, base_resp: { status_code: 1008, status_msg: 'insufficient balance' } }),
    ],
    ['model_not_found', 1, refuses(200, '<!doctype html><title>Gateway</title>')],
  ])('a 200 that means %s fails after %i requests', async (code, requests, answer) => {
    const mock = await mockModel([answer]);
    await expect(mock.ask()).rejects.toMatchObject({ code });
    expect(mock.requests).toHaveLength(requests);
  });

  test('a server that does not stream is understood', async () => {
    const tool_calls = [A, B].map(({ id, ...rest }) => ({ id, function: rest }));
    const body = { choices: [{ message: { content: 'Hi', tool_calls }, finish_reason: 'tool_calls' }] };
    expect(await (await mockModel([refuses(200, body)])).ask()).toMatchObject({ text: 'Hi', calls: [A, B] });
  });

  test.each([
    ['text', sse(text('x'.repeat(60_000)))],
    ['one event', `data: ${'x'.repeat(60_000)}`],
    ['calls', sse(['a', 'b'].map((name) => piece({}, name, '')))],
  ])('endless %s is ended at a limit', async (_, block) => {
    const pour = (response) => response.write(block, (error) => error || pour(response));
    const mock = await mockModel([pour]);
    await expect(mock.ask()).rejects.toMatchObject({ code: 'model_reply_too_large' });
    await expect.poll(() => mock.requests[0].socket.destroyed).toBe(true);
  });
});

describe('a call written as text', () => {
  test.each([
    [text('Saving. <tool', '_call>\n{"name":"lookup","arguments":{}}</tool_call>')],
    [text('<function=lookup><parameter=key>A</parameter></function>')],
    [text('<｜DS', 'ML｜invoke name="lookup">')],
    [text('<｜｜DSML｜｜invoke name="lookup">')],
    [text('<|DSML|function_calls><|DSML|invoke name="lookup">')],
    [text('<tool_call>lookup\n<arg_key>key</arg_key>')],
    [[delta({ reasoning: 'So: <tool_call>{"name":"lookup"}</tool_call>\n' }), ...text('Done.')]],
  ])('is never the answer: %#', async (events) => {
    const mock = await mockModel([stream(...events, finish(), DONE), says('Properly')]);
    expect((await mock.ask()).shown).toBe('Properly');
    expect(mock.requests[1].body.messages.at(-1).content).toContain('real tool call');
  });

  test('fails by name when it keeps happening, and what it cost is counted when it does not', async () => {
    const leak = says('<tool_call>{"name":"lookup"}');
    await expect((await mockModel([leak])).ask()).rejects.toMatchObject({ code: 'model_call_leaked' });
    const mended = await mockModel([leak, says('Hi')], { price: { input: 1e6, output: 0 } });
    expect((await mended.ask()).usage).toEqual({ inputTokens: 10, outputTokens: 5, cost: 20 });
  });

  test.each([
    '```\n<tool_call>{"name":"lookup"}</tool_call>\n```',
    'Qwen writes `<function=x>`.',
    'The <tool_call> tag.',
  ])('may be quoted: %j', async (answer) => expect((await (await mockModel([says(answer)])).ask()).text).toBe(answer));
});

describe('reasoning in the content', () => {
  test.each([
    [['\n<thi', 'nk>plan</thi', 'nk>', '\n\nYes'], false, 'plan', 'Yes'],
    [['plan</think>Yes'], true, 'plan', 'Yes'],
    [['<think>plan</think>Yes'], true, 'plan', 'Yes'],
    [['Use <think>x</think> tags'], false, undefined, 'Use <think>x</think> tags'],
    [[' <th'], false, undefined, ' <th'],
  ])('%j is split', async (pieces, startsInReasoning, reasoning, answer) => {
    const mock = await mockModel([stream(...text(...pieces), finish(), DONE)], {
      models: { m: { startsInReasoning } },
    });
    const reply = await mock.ask();
    expect([reply.reasoning, reply.text, reply.shown]).toEqual([reasoning, answer, answer]);
  });

  test('is not an answer if it is never closed', async () => {
    await expect(replyTo(...text('<think>plan'), finish(), DONE)).rejects.toMatchObject({ code: 'model_reply_empty' });
  });
});

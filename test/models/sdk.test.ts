import { createAnthropic } from '@ai-sdk/anthropic';
import { describe, expect, test, vi } from 'vitest';
import {
  after,
  ask,
  assistant,
  lookup,
  mockModel,
  mockProvider,
  openModels,
  refuses,
  result,
  sse,
  stream,
  user,
} from './mock-provider.js';

const PIXEL = { url: 'data:image/png;base64,iVBORw0KGgo=' };
const foreign = {
  model: 'moonshot/kimi',
  reasoning: 'Hm',
  calls: [{ id: 'functions.ls:0', name: 'lookup', arguments: '{"k' }],
};

describe('Anthropic', () => {
  const start = {
    type: 'message_start',
    message: {
      id: 'm',
      usage: { input_tokens: 10, cache_read_input_tokens: 900, cache_creation_input_tokens: 90, output_tokens: 1 },
    },
  };
  const block = (index, content_block, ...deltas) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
  const end = (stop_reason) => [
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 50 } },
    { type: 'message_stop' },
  ];
  const words = (index, text) => block(index, { type: 'text', text: '' }, { type: 'text_delta', text });
  const use = (index, partial_json) =>
    block(
      index,
      { type: 'tool_use', id: 'toolu_1', name: 'lookup', input: {} },
      { type: 'input_json_delta', partial_json },
    );
  const hello = stream(start, ...words(0, 'Hello'), ...end('end_turn'));
  const thinking = stream(
    start,
    ...block(0, { type: 'thinking', thinking: '' }, { type: 'signature_delta', signature: 'sig-empty' }),
    ...words(1, 'One. '),
    ...block(2, { type: 'redacted_thinking', data: 'secret' }),
    ...block(
      3,
      { type: 'thinking', thinking: '' },
      { type: 'thinking_delta', thinking: 'Plan' },
      { type: 'signature_delta', signature: 'sig' },
    ),
    ...words(4, 'Two.'),
    ...use(5, '{"key":"A"}'),
    ...end('tool_use'),
  );
  const claude = (answers, name = 'claude-sonnet-4-6') => mockModel(answers, {}, `anthropic/${name}`);
  const invalid = (message) => refuses(400, { type: 'error', error: { type: 'invalid_request_error', message } });

  test('signed blocks go back whole and in order after being stored', async () => {
    const mock = await claude([thinking, hello]);
    const reply = await mock.ask();
    expect([reply.text, reply.shown, reply.reasoning]).toEqual(['One. Two.', 'One. Two.', 'Plan']);
    await mock.ask({ messages: after(reply) });
    expect(mock.requests[1].body.messages[1].content).toMatchObject([
      { type: 'thinking', thinking: '', signature: 'sig-empty' },
      { type: 'text', text: 'One. ' },
      { type: 'redacted_thinking', data: 'secret' },
      { type: 'thinking', thinking: 'Plan', signature: 'sig' },
      { type: 'text', text: 'Two.' },
      { type: 'tool_use', id: 'toolu_1', input: { key: 'A' } },
    ]);
  });

  test.each(['Invalid `signature` in `thinking` block', 'The block is bound to a different conversation.'])(
    'after %j old thinking is dropped for good, and new thinking is kept',
    async (message) => {
      const mock = await claude([thinking, invalid(message), thinking, hello]);
      const messages = after(await mock.ask());
      const second = await mock.ask({ messages });
      // Another runtime, as after a resume.
      const resumed = openModels({ anthropic: mock.config }).get('anthropic/claude-sonnet-4-6');
      await ask(resumed, { messages: [...messages, ...after(second).slice(1)] });
      expect(mock.requests[2].raw).not.toContain('thinking');
      const [, old, , recent] = mock.requests[3].body.messages;
      expect(old.content.map((part) => part.type)).toEqual(['text', 'tool_use']);
      expect(recent.content).toHaveLength(6);
    },
  );

  test('caching is on, the output cap is modest, and cached tokens are part of the input and the price', async () => {
    const mock = await claude([hello]);
    const { usage } = await mock.ask();
    const { body, headers } = mock.requests[0];
    expect(headers['x-api-key']).toBe('test-key-123');
    expect([body.system[0].cache_control, body.messages[0].content[0].cache_control]).toEqual([
      { type: 'ephemeral' },
      { type: 'ephemeral' },
    ]);
    expect(body.max_tokens).toBe(32_000);
    expect(Object.keys(body)).not.toContain('temperature');
    expect(usage).toMatchObject({ inputTokens: 1000, cachedTokens: 900, outputTokens: 50 });
    expect(usage.cost).toBeCloseTo((10 * 3 + 900 * 0.3 + 90 * 3.75 + 50 * 15) / 1e6, 9);
  });

  test("another model's turn is sent with a valid id and arguments, and without its reasoning", async () => {
    const mock = await claude([hello]);
    await mock.ask({ messages: [user('ok\ud83d'), assistant(foreign), result(foreign.calls[0], '', [PIXEL])] });
    const [first, call, answer] = mock.requests[0].body.messages;
    expect(first.content[0].text).toBe('ok\ufffd');
    expect(call.content).toEqual([
      { type: 'tool_use', id: expect.stringMatching(/^\w{9}$/), name: 'lookup', input: {} },
    ]);
    expect(answer.content).toMatchObject([
      { tool_use_id: call.content[0].id, content: '(empty)' },
      { type: 'text' },
      { type: 'image', source: { media_type: 'image/png', data: 'iVBORw0KGgo=' } },
    ]);
  });

  const overloaded = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
  test.each([
    ['a 529', refuses(529, overloaded)],
    ['an overload before the start', stream(overloaded)],
    ['an overload midway', stream(start, ...words(0, 'Half'), overloaded)],
    ['no message_stop', stream(start, ...words(0, 'Half'), end('end_turn')[0])],
    ['a reset', (response) => response.write(sse([start, ...words(0, 'Half')]), () => response.destroy())],
    ['silence', (response) => response.write(sse([start, ...words(0, 'Half')]))],
  ])('%s is retried', async (_, broken) => {
    const mock = await mockModel([broken, hello], { timeouts: { silence: 0.3 } }, 'anthropic/claude-x');
    expect((await mock.ask()).shown).toBe('Hello');
  });

  test('a call that the cap cut off is marked', async () => {
    const reply = await (await claude([stream(start, ...use(0, '{"key":"A'), ...end('max_tokens'))])).ask();
    expect(reply).toMatchObject({ cut: true, calls: [{ arguments: '{"key":"A' }] });
  });

  test.each([
    ['claude-sonnet-4-6', { thinking: { type: 'adaptive' }, output_config: { effort: 'low' } }],
    ['claude-haiku-4-5', { thinking: { type: 'enabled', budget_tokens: 6400 } }],
  ])('%s gets a reasoning effort in its own form', async (name, fields) => {
    const mock = await claude([hello], name);
    await mock.ask({ sampling: { reasoningEffort: 'low' } });
    expect(mock.requests[0].body).toMatchObject(fields);
  });

  test("a user's own model object is retried, limited and priced like any other", async () => {
    const provider = await mockProvider(refuses(429, overloaded, { 'retry-after-ms': '5' }), hello);
    const model = createAnthropic({ baseURL: provider.config.baseUrl, apiKey: 'k' })('claude-sonnet-4-6');
    const reply = await ask(openModels({}).get(model));
    expect(reply).toMatchObject({
      model: 'anthropic/claude-sonnet-4-6',
      text: 'Hello',
      usage: { cost: expect.any(Number) },
    });
  });

  test('a redirect is not followed, and a closed port is named', async () => {
    const elsewhere = await mockProvider(hello);
    const mock = await claude([refuses(307, '', { location: `${elsewhere.origin}/v1/messages` })]);
    await expect(mock.ask()).rejects.toMatchObject({ code: 'model_not_found' });
    expect(elsewhere.requests).toEqual([]);
    const closed = await claude([]);
    closed.server.close();
    await expect(closed.ask()).rejects.toMatchObject({
      code: 'model_unreachable',
      message: expect.stringContaining('ECONNREFUSED'),
    });
  });
});

describe('Gemini', () => {
  const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10, thoughtsTokenCount: 30 };
  const candidate = (parts, finishReason) => ({
    candidates: [{ content: { role: 'model', parts }, finishReason }],
    usageMetadata,
  });
  const hello = stream(candidate([{ text: 'Hello' }], 'STOP'));
  const gemini = (answers) => mockModel(answers, {}, 'google/gemini-3.5-flash');

  test('a signature returns on the call that it came on, and thoughts count as output', async () => {
    const call = (key) => ({ functionCall: { name: 'lookup', args: { key } } });
    const mock = await gemini([
      stream(candidate([{ ...call('A'), thoughtSignature: 'sig' }, call('B')], 'STOP')),
      hello,
    ]);
    const reply = await mock.ask();
    expect(reply.usage).toMatchObject({ inputTokens: 100, outputTokens: 40, reasoningTokens: 30 });
    await mock.ask({ messages: after(reply) });
    const [, calls, ...results] = mock.requests[1].body.contents;
    expect(calls.parts.map((part) => part.thoughtSignature)).toEqual(['sig', undefined]);
    expect(results.map((turn) => turn.parts.length)).toEqual([2]);
  });

  test("another model's call gets the documented placeholder, and schemas lose what it refuses", async () => {
    const mock = await gemini([hello]);
    const parameters = {
      type: 'object',
      properties: { a: { type: 'string', const: 'x' }, b: { $ref: '#/properties/a' } },
      additionalProperties: false,
    };
    const tools = [
      { ...lookup, parameters: { $schema: 'https://json-schema.org/draft/2020-12/schema', ...parameters } },
    ];
    await mock.ask({ messages: after(foreign), prompt: { system: '', tools } });
    const { body } = mock.requests[0];
    expect(body.contents[1].parts).toMatchObject([{ thoughtSignature: 'skip_thought_signature_validator' }]);
    const only = { type: 'string', const: 'x' };
    expect(body.tools[0].functionDeclarations[0].parametersJsonSchema).toEqual({
      type: 'object',
      properties: { a: only, b: { $ref: '#/$defs/_0' } },
      additionalProperties: false,
      $defs: { _0: only },
    });
  });

  test.each([
    ['a malformed call', stream({ candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL' }] })],
    ['no finish reason', stream(candidate([{ text: 'Half' }]))],
  ])('%s is retried', async (_, broken) => {
    expect((await (await gemini([broken, hello])).ask()).shown).toBe('Hello');
  });

  test('a blocked input is told apart', async () => {
    const mock = await gemini([stream({ promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } })]);
    await expect(mock.ask()).rejects.toMatchObject({ code: 'content_rejected' });
  });
});

describe('OpenAI Responses', () => {
  const item = (output_index, added, done = {}) => [
    { type: 'response.output_item.added', output_index, item: added },
    { type: 'response.output_item.done', output_index, item: { ...added, ...done } },
  ];
  const created = { type: 'response.created', response: { id: 'r', created_at: 1, model: 'gpt' } };
  const completed = { type: 'response.completed', response: { usage: { input_tokens: 10, output_tokens: 5 } } };
  const call = { type: 'function_call', id: 'fc_1', call_id: 'call_1', name: 'lookup', arguments: '' };
  const calling = stream(
    created,
    ...item(0, { type: 'reasoning', id: 'rs_1', encrypted_content: 'early' }, { encrypted_content: 'blob' }),
    ...item(1, call, { arguments: '{}', status: 'completed' }),
    completed,
  );
  const gpt = (answers) => mockModel(answers, {}, 'openai-responses/gpt-5.4');

  test('nothing is stored there, tools are not strict, and encrypted reasoning goes back', async () => {
    const mock = await gpt([calling]);
    await mock.ask({ messages: after(await mock.ask()) });
    const { body } = mock.requests[1];
    expect(body).toMatchObject({ store: false, include: ['reasoning.encrypted_content'], tools: [{ strict: false }] });
    expect(body.input.slice(2)).toMatchObject([
      { type: 'reasoning', encrypted_content: 'blob' },
      { type: 'function_call', call_id: 'call_1' },
      { type: 'function_call_output', call_id: 'call_1' },
    ]);
  });

  test('refused blobs and item ids are dropped, and call ids kept', async () => {
    const error = { code: 'invalid_encrypted_content', message: 'The encrypted content could not be verified.' };
    const mock = await gpt([calling, refuses(400, { error }), calling]);
    await mock.ask({ messages: after(await mock.ask()) });
    expect(mock.requests[2].raw).not.toMatch(/blob|rs_1|fc_1/);
    expect(mock.requests[2].raw).toContain('call_1');
  });

  test('a stream that never completes is retried', async () => {
    const mock = await gpt([stream(created, ...item(0, call, { arguments: '{}', status: 'completed' })), calling]);
    await mock.ask();
    expect(mock.requests).toHaveLength(2);
  });

  test('a model that takes tools only there is moved there, once', async () => {
    const message =
      "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
    const mock = await mockModel([refuses(400, { error: { message } }), calling], {}, 'openai/gpt-5.6');
    await mock.ask({ messages: after(await mock.ask()) });
    expect(mock.requests.map(({ url }) => url)).toEqual(['/v1/chat/completions', '/v1/responses', '/v1/responses']);
  });
});

const SAYS_RED = [
  { type: 'ping' },
  { type: 'text-delta', id: '1', delta: 'Red' },
  {
    type: 'finish',
    finishReason: { unified: 'stop' },
    usage: { inputTokens: { total: 3 }, outputTokens: { total: 1 } },
  },
];

test.each([
  ['anthropic.messages', 'claude-sonnet-4-6', { thinking: { type: 'adaptive' }, effort: 'low' }],
  ['anthropic.messages', 'claude-haiku-4-5', { thinking: { type: 'enabled', budgetTokens: 2048 } }],
  ['google.generative-ai', 'gemini-2.5-pro', { thinkingConfig: { thinkingBudget: 2048 } }],
  ['acme.chat', 'one', { reasoningEffort: 'low' }],
])('a v3 model of %s, %s, gets images and the reasoning effort in its own form', async (provider, modelId, fields) => {
  const doStream = vi.fn(async () => ({ stream: ReadableStream.from(SAYS_RED) }));
  const model = openModels({}).get({ specificationVersion: 'v3', provider, modelId, doStream });
  await ask(model, { messages: [user('', [PIXEL])], sampling: { reasoningEffort: 'low' } });
  const [given] = doStream.mock.lastCall;
  expect(Object.values(given.providerOptions)).toEqual([fields]);
  expect(given.prompt[1].content).toEqual([{ type: 'file', mediaType: 'image/png', data: 'iVBORw0KGgo=' }]);
});

describe('a v4 model', () => {
  const v4 = (doStream) =>
    openModels({}).get({ specificationVersion: 'v4', provider: 'acme.chat', modelId: 'one', doStream });

  test('gets images and the reasoning effort in its own form', async () => {
    let given = null;
    const model = v4(async (options) => {
      given = options;
      return { stream: ReadableStream.from(SAYS_RED) };
    });
    const reply = await ask(model, { messages: [user('', [PIXEL])], sampling: { reasoningEffort: 'high', seed: 7 } });
    expect(reply).toEqual({ model: 'acme/one', text: 'Red', calls: [], usage: { inputTokens: 3, outputTokens: 1 } });
    expect(given).toMatchObject({ reasoning: 'high', seed: 7 });
    expect(given.prompt[1].content).toEqual([
      { type: 'file', mediaType: 'image/png', data: { type: 'data', data: 'iVBORw0KGgo=' } },
    ]);
  });

  test('is left at once on a cancel, even if it ignores the signal', async () => {
    const controller = new AbortController();
    const model = v4(() => new Promise(() => controller.abort('enough')));
    await expect(ask(model, { signal: controller.signal })).rejects.toBe('enough');
  });
});

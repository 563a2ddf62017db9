import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  after,
  ask,
  assistant,
  DONE,
  delta,
  finish,
  lookup,
  mockModel,
  mockProvider,
  openModels,
  piece,
  refuses,
  result,
  says,
  stream,
  usage,
  user,
} from './mock-provider.js';

const CALL = { id: 'functions.lookup:0', name: 'lookup', arguments: '{"key":"A"}' };
const PIXEL = { url: 'data:image/png;base64,iVBORw0KGgo=' };
const calling = (...events) =>
  stream(...events, piece({ index: 0, id: CALL.id }, CALL.name, CALL.arguments), finish('tool_calls'), DONE);
const invalid = (message, status = 400) => refuses(status, { error: { message } });

async function bodyFor(request, id = 'mock/m', settings = {}) {
  const mock = await mockModel([says('Hi')], settings, id);
  await mock.ask(request);
  return mock.requests[0].body;
}

/** The assistant message that a streamed reply becomes on the next request. */
async function replayed(answer) {
  const mock = await mockModel([answer, says('Hi')]);
  const reply = await mock.ask();
  await mock.ask({ messages: [...after(reply), user('And?')] });
  return { reply, sent: mock.requests[1].body.messages[2] };
}

function warnings() {
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([message]) => message);
}

describe('options', () => {
  test('nothing is sent that was not set, and the system message leads alone', async () => {
    expect(await bodyFor({})).toEqual({
      model: 'm',
      stream: true,
      stream_options: { include_usage: true },
      tools: [{ type: 'function', function: lookup }],
      messages: [
        { role: 'system', content: 'Be brief.' },
        { role: 'user', content: 'Hi' },
      ],
    });
  });

  test.each([
    ['openai/gpt-5', 'low', { max_completion_tokens: 99, reasoning_effort: 'low' }],
    ['azure/deployment', 'none', { max_completion_tokens: 99, reasoning_effort: 'none' }],
    ['deepseek/deepseek-flash', 'none', { max_tokens: 99, thinking: { type: 'disabled' } }],
    ['deepseek/deepseek-flash', 'low', { max_tokens: 99, thinking: { type: 'enabled' }, reasoning_effort: 'low' }],
    ['qwen/qwen-plus', 'high', { max_tokens: 99, enable_thinking: true }],
    ['moonshot/kimi-k2.6', 'none', { max_tokens: 99, thinking: { type: 'disabled' } }],
    ['kimi/kimi-k3', 'medium', { max_tokens: 99, reasoning_effort: 'high' }],
    ['glm/glm-5', 'high', { max_tokens: 99, thinking: { type: 'enabled' } }],
    ['minimax/MiniMax-M3', 'none', { max_completion_tokens: 99, thinking: { type: 'disabled' } }],
    [
      'openrouter/anthropic/claude-x',
      'low',
      { max_tokens: 99, reasoning: { effort: 'low' }, cache_control: { type: 'ephemeral' } },
    ],
    ['ollama/qwen3:8b', 'none', { max_tokens: 99, reasoning_effort: 'none' }],
    ['vllm/Qwen/Qwen3-8B', 'none', { max_tokens: 99, chat_template_kwargs: { enable_thinking: false } }],
  ])('%s gets the cap and the effort %s in its own fields', async (id, reasoningEffort, fields) => {
    const sampling = { temperature: 0, seed: 0, maxOutputTokens: 99, reasoningEffort };
    const { model, stream, stream_options, tools, messages, ...rest } = await bodyFor({ sampling }, id);
    expect(model).toBe(id.slice(id.indexOf('/') + 1));
    expect(rest).toEqual({ temperature: 0, seed: 0, ...fields });
  });

  test("a provider's options and a model's are added to the body", async () => {
    const settings = { options: { top_k: 1, top_p: 1 }, models: { m: { options: { top_k: 2 } } } };
    expect(await bodyFor({}, 'mock/m', settings)).toMatchObject({ top_k: 2, top_p: 1 });
  });

  test('an output schema is enforced only where that cannot block a tool call, and no tool is ever forced', async () => {
    const outputSchema = { type: 'object' };
    const bare = await bodyFor({ outputSchema, prompt: { system: '', tools: [] } }, 'vllm/m');
    expect(bare.response_format.json_schema.schema).toEqual(outputSchema);
    expect(JSON.stringify(await bodyFor({ outputSchema }, 'vllm/m'))).not.toMatch(/response_format|tool_choice/);
  });

  test('the output cap is clamped to the room left, and lowered before an overflow is reported', async () => {
    const request = { sampling: { maxOutputTokens: 16_000 } };
    const { max_tokens } = await bodyFor(request, 'mock/m', { contextWindow: 8000 });
    expect(max_tokens).toBeGreaterThan(7800);
    expect(max_tokens).toBeLessThan(8000);
    const mock = await mockModel([invalid('context window exceeds limit (2013)')]);
    await expect(mock.ask(request)).rejects.toMatchObject({ code: 'context_overflow' });
    expect(mock.requests.map(({ body }) => body.max_tokens)).toEqual([16_000, 4000]);
  });
});

describe('reasoning', () => {
  test.each(['reasoning_content', 'reasoning'])('goes back in %s if it came there', async (field) => {
    const { sent } = await replayed(calling(delta({ [field]: 'Pl' }), delta({ [field]: 'an' })));
    expect(sent).toEqual({ role: 'assistant', content: '', [field]: 'Plan', tool_calls: expect.any(Array) });
  });

  test('goes back in its tags if it came in them', async () => {
    expect((await replayed(calling(delta({ content: '<think>Plan</think>\n\nSo' })))).sent.content).toBe(
      '<think>Plan</think>\n\nSo',
    );
  });

  test('details are merged, not doubled, and encrypted ones are kept whole', async () => {
    const text = (text) => delta({ reasoning: text, reasoning_details: [{ type: 'reasoning.text', index: 0, text }] });
    const sealed = ['x', 'y'].map((data) => ({ type: 'reasoning.encrypted', index: 0, data }));
    const last = delta({ reasoning_details: [{ type: 'reasoning.text', index: 0, signature: 'sig' }, ...sealed] });
    const { reply, sent } = await replayed(calling(text('Pl'), text('an'), last));
    expect(reply.reasoning).toBe('Plan');
    expect(sent.reasoning_details).toEqual([
      { type: 'reasoning.text', index: 0, text: 'Plan', signature: 'sig' },
      ...sealed,
    ]);
  });

  test('a thought signature that comes in a piece of its own returns on its call alone', async () => {
    const extra_content = { google: { thought_signature: 'sig' } };
    const { sent } = await replayed(
      calling(piece({ id: 'a' }, 'lookup', '{}'), delta({ tool_calls: [{ extra_content }] })),
    );
    expect(sent.tool_calls.map((call) => call.extra_content)).toEqual([extra_content, undefined]);
  });

  test("another model's is never sent; an endpoint that insists gets a placeholder", async () => {
    const messages = after({ model: 'other/x', reasoning: 'Secret', calls: [CALL] });
    expect(JSON.stringify(await bodyFor({ messages }))).not.toMatch(/Secret|reasoning/);
    expect((await bodyFor({ messages }, 'deepseek/m')).messages[2].reasoning_content).toBe(' ');
  });
});

describe('history', () => {
  test('own ids return untouched; foreign ones become nine characters, alike on call and result', async () => {
    const turn = (model) => after({ model, calls: [CALL, CALL] }).slice(1);
    const { messages } = await bodyFor({
      messages: [user('Hi'), ...turn('other/x'), ...turn('other/x'), ...after({ model: 'mock/m', calls: [CALL] })],
    });
    const ids = messages.flatMap((message) => message.tool_calls?.map((call) => call.id) ?? []);
    expect(messages.flatMap((message) => message.tool_call_id ?? [])).toEqual(ids);
    expect(ids.pop()).toBe(CALL.id);
    expect(new Set(ids.filter((id) => /^[a-z\d]{9}$/.test(id))).size).toBe(4);
  });

  test('ids still pair up when the start of the history has been cut', async () => {
    const mock = await mockModel([says('Hi')]);
    const [first, call, answer] = after({ model: 'other/x', calls: [CALL] });
    await mock.ask({ messages: [user('Old'), first, call, answer] });
    await mock.ask({ messages: [first, call, { ...answer }] });
    const { messages } = mock.requests[1].body;
    expect(messages[3].tool_call_id).toBe(messages[2].tool_calls[0].id);
  });

  test.each([
    ['', '{}'],
    ['{"key":"A', '{}'],
    ['[1]', '{}'],
    ['"{\\"a\\":1}"', '{"a":1}'],
    ['{ "a": 1 }', '{ "a": 1 }'],
  ])('the arguments %j go back as %j', async (written, sent) => {
    const { messages } = await bodyFor({
      messages: after({ model: 'mock/m', calls: [{ ...CALL, arguments: written }] }),
    });
    expect(messages[2].tool_calls[0].function.arguments).toBe(sent);
  });

  test('empty turns are left out, empty results filled, and half characters mended', async () => {
    const empty = assistant({ model: 'mock/m', reasoning: 'Hm' });
    const { messages } = await bodyFor({
      messages: [user('ok\ud83d \\ud83d 😀'), empty, assistant({ model: 'mock/m', calls: [CALL] }), result(CALL, '')],
    });
    expect(messages.map((message) => message.content)).toEqual(['Be brief.', 'ok\ufffd \\ud83d 😀', '', '(empty)']);
  });

  test('each request extends the one before, byte for byte, over one connection', async () => {
    const mock = await mockModel([calling(delta({ reasoning_content: 'Plan' }))]);
    const messages = [user('Hi')];
    for (let turn = 0; turn < 4; turn++) {
      messages.push(...after(await mock.ask({ messages })).slice(1));
      await new Promise(setImmediate);
    }
    for (const [index, { raw }] of mock.requests.slice(1).entries()) {
      expect(raw.startsWith(mock.requests[index].raw.slice(0, -2))).toBe(true);
    }
    expect(new Set(mock.requests.map(({ socket }) => socket)).size).toBe(1);
  });

  test('images go with the input, and after a whole batch of results', async () => {
    const calls = [CALL, { ...CALL, id: 'b' }];
    const { messages } = await bodyFor({
      messages: [
        user('', [PIXEL]),
        assistant({ model: 'mock/m', calls }),
        result(calls[0], 'Shot', [PIXEL]),
        result(calls[1]),
      ],
    });
    const image = { type: 'image_url', image_url: PIXEL };
    expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'tool', 'user']);
    expect([messages[1].content, messages[5].content[1]]).toEqual([[image], image]);
  });
});

describe('tools', () => {
  test('a name that a provider would refuse gets an alias, which is undone', async () => {
    const names = ['天气', '股票', 'a.b', 'a-b', 'a_b', '1st', 'x'.repeat(70), 'x'.repeat(71)];
    const prompt = { system: '', tools: names.map((name) => ({ ...lookup, name })) };
    const callAll = (response, { body }) =>
      stream(...body.tools.map((tool, index) => piece({ index }, tool.function.name, '{}')), finish(), DONE)(response);
    const mock = await mockModel([callAll]);
    const reply = await mock.ask({ prompt });
    expect(reply.calls.map((call) => call.name)).toEqual(names);
    await mock.ask({ prompt, messages: after(reply) });
    const { tools, messages } = mock.requests[1].body;
    const aliases = tools.map((tool) => tool.function.name);
    expect(new Set(aliases.filter((alias) => /^[A-Za-z]\w{0,62}$/.test(alias))).size).toBe(names.length);
    expect(messages[1].tool_calls.map((call) => call.function.name)).toEqual(aliases);
    expect(tools[0].function.description).toContain('天气');
  });

  test('Moonshot gets a narrowed copy of a schema', async () => {
    const parameters = {
      type: 'object',
      properties: {
        type: { type: 'string', anyOf: [{ minLength: 2 }, { const: '' }] },
        at: { $ref: '#/$defs/at', description: 'Where' },
      },
      required: ['type', 'ghost'],
      $defs: { at: { type: 'string', description: 'A place' } },
    };
    const original = structuredClone(parameters);
    const { tools } = await bodyFor({ prompt: { system: '', tools: [{ ...lookup, parameters }] } }, 'moonshot/m');
    expect(tools[0].function.parameters).toEqual({
      ...original,
      properties: {
        type: {
          anyOf: [
            { type: 'string', minLength: 2 },
            { type: 'string', const: '' },
          ],
        },
        at: { $ref: '#/$defs/at' },
      },
      required: ['type'],
    });
    expect(parameters).toEqual(original);
  });

  test('references of any kind end up in $defs', async () => {
    const node = { type: 'object', properties: { next: { $ref: '#/definitions/a%20node' } } };
    const parameters = { $ref: '#/definitions/a%20node', definitions: { 'a node': node } };
    const { tools } = await bodyFor({ prompt: { system: '', tools: [{ ...lookup, parameters }] } });
    const moved = { type: 'object', properties: { next: { $ref: '#/$defs/_0' } } };
    expect(tools[0].function.parameters).toEqual({ ...moved, $defs: { _0: moved } });
  });

  test('a tool with an unusable schema is set aside by name', async () => {
    const given = warnings();
    const broken = { name: 'broken', description: '', parameters: { properties: { n: { type: 'int' } } } };
    const { tools } = await bodyFor({ prompt: { system: '', tools: [broken, { ...lookup, parameters: {} }] } });
    expect(tools.map((tool) => tool.function)).toEqual([{ ...lookup, parameters: { type: 'object', properties: {} } }]);
    expect(given()).toEqual([expect.stringMatching(/"broken".*"int"/)]);
  });
});

describe('a quirk that a refusal gives away', () => {
  const request = {
    sampling: { maxOutputTokens: 9 },
    messages: [
      user('Hi', [PIXEL]),
      ...after({ model: 'mock/m', calls: [CALL] }).slice(1),
      assistant({ model: 'mock/m', text: 'So', reasoning: 'Plan' }),
    ],
  };

  test.each([
    ['The `reasoning_content` in the thinking mode must be passed back to the API.', /"reasoning_content":" "/, true],
    ["property 'reasoning_content' is unsupported", /Plan/, false],
    ['Function call is missing a thought_signature in functionCall parts.', /skip_thought_signature_validator/, true],
    [
      "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      /max_completion_tokens/,
      true,
    ],
    ['Unrecognized request argument supplied: stream_options', /stream_options/, false],
    ['unknown variant `image_url`, expected `text`', /cannot view images/, true],
  ])('is learnt once from %j', async (message, pattern, wanted) => {
    warnings();
    const mock = await mockModel([
      (response, { raw }) => (pattern.test(raw) === wanted ? says('Hi') : invalid(message))(response),
    ]);
    await mock.ask(request);
    await mock.ask(request);
    expect(mock.requests).toHaveLength(3);
  });

  test('is neither tried for ever nor kept if it does not help', async () => {
    const mock = await mockModel([invalid('bad stream_options'), invalid('bad stream_options'), says('Hi')]);
    await expect(mock.ask()).rejects.toMatchObject({ code: 'model_request_invalid' });
    await mock.ask();
    expect(mock.requests.map(({ body }) => 'stream_options' in body)).toEqual([true, false, true]);
  });
});

test('Ollama reading far less than was sent gives a warning with the fix', async () => {
  const given = warnings();
  const provider = await mockProvider(stream(delta({ content: 'Hi' }), finish(), usage(4096, 1), DONE));
  const model = openModels({ ollama: provider.config }).get('ollama/m');
  await ask(model, { messages: [user('长'.repeat(4500))] });
  expect(given()).toEqual([]);
  await ask(model, { messages: [user('长'.repeat(12_000))] });
  expect(given()).toEqual([expect.stringContaining('OLLAMA_CONTEXT_LENGTH')]);
});

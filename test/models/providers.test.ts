import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { estimateTokens } from '#internal/base/tokens.js';
import { modelSchema } from '#internal/models/config.js';
import { PRESETS } from '#internal/models/presets.js';
import { openRuntime } from '../support/runtime.js';
import { ask, DONE, delta, finish, mockModel, mockProvider, openModels, says, stream, usage } from './mock-provider.js';

beforeEach(() => {
  const variables = [...PRESETS.values()].flatMap(({ keyVariables = [], urlVariable = [] }) =>
    keyVariables.concat(urlVariable),
  );
  for (const name of [...variables, 'http_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

describe('choosing a model', () => {
  test('with none named, it is that of a provider with a key, or else the local one', () => {
    expect(openModels({}).get(undefined).id).toMatch(/^local\//);
    vi.stubEnv('DEEPSEEK_API_KEY', 'k');
    expect(openModels({}).get(undefined).id).toBe('deepseek/deepseek-flash');
    expect(openModels({ qwen: { apiKey: 'k' } }).get(undefined).id).toBe('qwen/qwen-plus');
  });

  test.each([
    ['deepseek/m', {}, 'provider_key_missing', 'DEEPSEEK_API_KEY'],
    ['deepseek/m', { deepseek: { apiKey: '请填写' } }, 'provider_key_invalid', 'Copy the key'],
    ['depseek/m', {}, 'provider_unknown', 'Did you mean "deepseek"'],
    ['constructor/m', {}, 'provider_unknown', 'providers.constructor'],
    ['mine/m', { mine: { preset: 'nope' } }, 'provider_unknown', 'openai'],
    ['mine/m', { mine: { apiKey: 'k' } }, 'provider_url_invalid', 'providers.mine.baseUrl'],
    ['mine/m', { mine: { baseUrl: 'http://me:pw@127.0.0.1' } }, 'provider_url_invalid', 'apiKey'],
    ['azure/m', {}, 'provider_url_invalid', 'AZURE_OPENAI_ENDPOINT'],
    ['gpt-5', {}, 'model_invalid', 'provider/name'],
  ])('%s with %j is refused as %s', (id, providers, code, hint) => {
    expect(() => openModels(providers).get(id)).toThrow(
      expect.objectContaining({ code, hint: expect.stringContaining(hint) }),
    );
  });

  test.each([['gpt-5'], [[]], [{ id: 'x' }], [{ specificationVersion: 'v2', doStream() {} }]])(
    '%j is no model',
    (value) => {
      expect(modelSchema.safeParse(value).success).toBe(false);
    },
  );
});

describe('addresses and keys', () => {
  test.each([
    ['mine', '/v1/', '/v1/chat/completions'],
    ['mine', '/v1/chat/completions', '/v1/chat/completions'],
    ['mine', '', '/chat/completions'],
    ['ollama', '/', '/v1/chat/completions'],
    ['azure', '', '/openai/v1/chat/completions'],
    ['azure', '/openai/deployments/d?api-version=1', '/openai/deployments/d/chat/completions?api-version=1'],
  ])('%s at %j is called at %s', async (name, path, url) => {
    const { origin, requests } = await mockProvider(says('Hi'));
    await ask(openModels({ [name]: { baseUrl: origin + path, apiKey: 'k' } }).get(`${name}/m`));
    expect(requests[0].url).toBe(url);
  });

  test("a preset's variables are read, and no other provider gets its key", async () => {
    const { origin, requests, config } = await mockProvider(says('Hi'));
    vi.stubEnv('AZURE_OPENAI_ENDPOINT', origin);
    vi.stubEnv('AZURE_OPENAI_API_KEY', ' azure-key\n');
    vi.stubEnv('OPENAI_API_KEY', 'openai-key');
    const own = { baseUrl: config.baseUrl, headers: { 'X-Team': 'a' }, retries: 0 };
    const models = openModels({ mine: { ...own, preset: 'openai' }, relay: { ...own, api: 'responses' } });
    await ask(models.get('azure/m'));
    await ask(models.get('mine/m'));
    await ask(models.get('relay/m')).catch(() => {});
    expect(requests.map(({ headers }) => headers['api-key'] ?? headers['x-team'])).toEqual(['azure-key', 'a', 'a']);
    expect(JSON.stringify(requests.map(({ headers }) => headers))).not.toContain('openai-key');
  });

  test('an endpoint that is not there fails its task with one clear message', async () => {
    const { server, origin, config } = await mockProvider();
    server.close();
    const reach = await openRuntime({ providers: { mock: config }, model: 'mock/m', agents: { helper: {} } });
    expect((await reach.run({ input: 'Hi' })).failure).toMatchObject({
      code: 'model_unreachable',
      message: expect.stringContaining(`Cannot reach mock/m at ${origin}: connect ECONNREFUSED`),
    });
  });

  test('a closed runtime opens no new connection', async () => {
    const { config, requests } = await mockProvider(says('Hi'));
    const models = openModels({ mock: config });
    await models.close();
    await expect(ask(models.get('mock/m'))).rejects.toMatchObject({ code: 'runtime_closed' });
    expect(requests).toEqual([]);
  });
});

// Names under .invalid are only ever handed to the test's own proxy.
describe('a proxy', () => {
  test('carries calls to other hosts, but not to this machine', async () => {
    const proxy = await mockProvider(says('Proxied'));
    const near = await mockProvider(says('Direct'));
    vi.stubEnv('HTTP_PROXY', proxy.origin);
    const models = openModels({ far: { baseUrl: 'http://model.invalid/v1' }, near: near.config });
    expect([(await ask(models.get('far/m'))).text, (await ask(models.get('near/m'))).text]).toEqual([
      'Proxied',
      'Direct',
    ]);
    expect(proxy.requests.map(({ url }) => url)).toEqual(['http://model.invalid/v1/chat/completions']);
  });

  test.each(['chat', 'anthropic'])(
    'that refuses a tunnel for the %s API is named, without its password',
    async (api) => {
      const proxy = await mockProvider();
      const tunnels = [];
      proxy.server.on('connect', ({ url, headers }, socket) => {
        tunnels.push([url, headers['proxy-authorization']]);
        socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
      });
      vi.stubEnv('https_proxy', proxy.origin.replace('//', '//me:secret@'));
      const model = openModels({ far: { api, baseUrl: 'https://model.invalid/v1', retries: 0 } }).get('far/m');
      const { message } = await ask(model).catch((error) => error);
      expect(message).toContain(`https://model.invalid through the proxy ${proxy.origin}: `);
      expect(message).toContain('502');
      expect(tunnels).toEqual([['model.invalid:443', `Basic ${btoa('me:secret')}`]]);
    },
  );
});

describe('cost', () => {
  const answer = (more) => stream(delta({ content: 'Hi' }), finish(), usage(1000, 100, more), DONE);
  const cached = answer({ prompt_tokens_details: { cached_tokens: 400 }, cost: 7 });

  test.each([
    ['the catalog', 'openai/gpt-4o', {}, (600 * 2.5 + 400 * 1.25 + 100 * 10) / 1e6],
    [
      'the config, over the catalog',
      'openai/gpt-4o',
      { models: { 'gpt-4o': { price: { input: 1, output: 2 } } } },
      0.0012,
    ],
    ["OpenRouter's own bill", 'openrouter/openai/gpt-4o', {}, 7],
  ])('comes from %s', async (_, id, settings, cost) => {
    expect((await (await mockModel([cached], settings, id)).ask()).usage.cost).toBeCloseTo(cost, 9);
  });

  test.each(['openai/no-such-model', 'mine/gpt-4o'])('is unknown for %s', async (id) => {
    expect((await (await mockModel([cached], {}, id)).ask()).usage).not.toHaveProperty('cost');
  });

  test.each(
    [...PRESETS].filter(([, preset]) => preset.defaultModel && preset.catalogId && !preset.reportsCost && !preset.api),
  )('and the context window are known for the default model of %s', async (name, { defaultModel }) => {
    const mock = await mockModel([answer()], {}, `${name}/${defaultModel}`);
    expect((await mock.ask()).usage.cost).toBeGreaterThan(0);
    expect(mock.model.contextWindow).toBeGreaterThan(100_000);
  });

  test('stops a task at its budget', async () => {
    const { config } = await mockProvider(
      stream(delta({ tool_calls: [{ function: { name: 'nothing' } }] }), finish(), usage(1000, 1), DONE),
    );
    const providers = { mock: { ...config, price: { input: 1000, output: 0 } } };
    const reach = await openRuntime({ providers, model: 'mock/m', agents: { helper: { limits: { cost: 1.5 } } } });
    expect(await reach.run({ input: 'Hi' })).toMatchObject({ failure: { code: 'cost_limit' }, usage: { cost: 2 } });
  });
});

test('Chinese is estimated at a token a character, and figures well above prose', () => {
  expect(['', '今天天气很好。', 'word '.repeat(100), '3.14,'.repeat(100)].map(estimateTokens)).toEqual([
    0, 7, 102, 350,
  ]);
});

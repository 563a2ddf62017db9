import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRuntime, loadConfig } from 'agent-reach';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { cliProject } from '../cli/project.js';
import { openRuntime, scratchFolder, scriptedRuntime, spyTool } from '../support/runtime.js';

// A dollar and a brace, which would otherwise read as a template's.
const variable = (name) => `$\{${name}}`;

function saved(content) {
  const file = join(scratchFolder(), 'reach.yaml');
  writeFileSync(file, content);
  return file;
}

describe('a config file', () => {
  const text = 'agents:\n  助手:\n    instructions: |\n      你好\n      世界\n    limits: { steps: 3 }\n';

  test.each([
    ['plain', text],
    ['with a BOM and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['as UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['with keys left empty', `model:\nnetwork:\n${text}    tools:\n`],
  ])('is read when saved %s', async (_, content) => {
    const file = saved(content);
    expect(await loadConfig(file)).toEqual({
      agents: { 助手: { instructions: '你好\n世界\n', limits: { steps: 3 } } },
      configFile: file,
    });
  });

  test('keeps as written what YAML would take for a number, and takes a number in quotes', async () => {
    const file = saved(`mcpServers:
  a: &server { command: x, args: [007, 1.10, true], env: { ID: 1234567890123456789 }, callSeconds: "5" }
  b: { <<: *server }
policy:
  roles: { spy: {}, clerk: {} }
  users: { 007: spy, 1234567890123456789: clerk }
schedules:
  a: { cron: 0 9 * * *, input: 42, context: { order: 1234567890123456789, count: 3 } }`);
    const { mcpServers, policy, schedules } = await loadConfig(file);
    const server = { command: 'x', args: ['007', '1.10', 'true'], env: { ID: '1234567890123456789' }, callSeconds: 5 };
    expect(mcpServers).toEqual({ a: server, b: server });
    expect(Object.keys(policy.users)).toEqual(['007', '1234567890123456789']);
    expect(schedules.a).toMatchObject({ input: '42', context: { order: '1234567890123456789', count: 3 } });
  });

  test('keeps an agent that has no settings', async () => {
    expect((await loadConfig(saved('agents:\n  plain:\n'))).agents).toEqual({ plain: {} });
  });

  test('drops each of many empty keys and items, and only those', async () => {
    const agents = Array.from(
      { length: 500 },
      (_, n) => `  a${n}:\n    model:\n    tools:\n    -\n    - x\n    -\n    - y\n`,
    );
    const config = await loadConfig(saved(`agents:\n${agents.join('')}`));
    expect(Object.values(config.agents)).toEqual(Array(500).fill({ tools: ['x', 'y'] }));
  });

  test('has its paths start at its own folder', async () => {
    const file = saved('data: store\n');
    await (await createRuntime(await loadConfig(file))).close();
    expect(existsSync(join(file, '..', 'store', 'reach.db'))).toBe(true);
  });

  test('reads the environment, and what it finds there stays text', async () => {
    vi.stubEnv('REACH_TEST_TEXT', 'a: b\nmodel: evil/model');
    vi.stubEnv('REACH_TEST_STEPS', '7');
    const file = saved(`agents:
  a:
    instructions: ${variable('REACH_TEST_TEXT')} ${variable('REACH_TEST_UNSET:-else')} $${variable('kept')}
    description: ${variable('REACH_TEST_STEPS')}
    limits:
      steps: ${variable('REACH_TEST_STEPS')}`);
    expect((await loadConfig(file)).agents.a).toEqual({
      instructions: `a: b\nmodel: evil/model else ${variable('kept')}`,
      description: '7',
      limits: { steps: 7 },
    });
  });

  test.each([
    [
      'an unknown key',
      'data: x\nagents:\n  a:\n    instrctions: Hi\n',
      /line 4: unknown key "agents.a.instrctions"/,
      /"instructions"/,
    ],
    ['a wrong value', 'limits:\n  modelCalls: many\n', /line 2: "limits.modelCalls" is wrong/, /limits.modelCalls/],
    ['an unset variable', `\ndata: ${variable('REACH_TEST_UNSET')}`, /line 2: .*REACH_TEST_UNSET is not set/, /Set it/],
    ['a tab', 'agents:\n\ta: {}\n', /line 2/, /spaces/],
    ['a key twice', 'data: a\ndata: b\n', /line 2: .*unique/, /./],
    ['a key left out', 'schedules:\n  a: { input: Hi }\n', /line 2: "schedules.a.cron" is wrong: it is missing/, /./],
    ['yes for true', 'agents:\n  a:\n    memory: yes\n', /line 3: .*expected boolean or object/, /./],
    ['a full-width colon', 'agents:\n  a:\n    instructions：你好\n', /line 2/, /full-width colon/],
    ['a full-width indent', 'agents:\n\u3000a: {}\n', /line 2/, /full-width space/],
    ['a no-break space', 'model:\u00a0a/b\ndata: x\n', /line 1/, /no-break/],
    ['a Markdown fence', '```yaml\ndata: x\n```\n', /line 1/, /Remove the lines/],
    ['a list at the top', '- a\n', /line 1: the value is wrong/, /./],
    [
      'a word in GBK',
      Buffer.from(`${'# padding\r\n'.repeat(20)}data: \xc4\xe3\r\n#\r\n#\r\n`, 'latin1'),
      /line 21: this is not UTF-8/,
      /UTF-8/,
    ],
  ])('with %s gives the line, the cause and the fix', async (_, content, message, hint) => {
    await expect(loadConfig(saved(content))).rejects.toMatchObject({
      code: 'invalid_config',
      message: expect.stringMatching(message),
      hint: expect.stringMatching(hint),
    });
  });

  test('can be read by an agent without giving away the credentials in it', async () => {
    const file = saved(`providers:
  gateway: { baseUrl: "http://127.0.0.1:9/v1", headers: { Authorization: Bearer header-0123456789 } }
sql:
  shop: { url: "postgres://reader:hunter2@127.0.0.1:9/shop" }
mcpServers:
  map: { disabled: true, url: "http://127.0.0.1:9/sse?lang=zh&key=in-a-query-0123456789" }
  cli:
    disabled: true
    command: server
    args: [--api-key, after-option-0123456789, --token=joined-0123456789, "Authorization: Bearer sent-on-0123456789"]
    env: { DB_PASS: in-the-env-0123456789, REGION: no-secret-at-all-here }
`);
    const reach = await openRuntime({ ...(await loadConfig(file)), project: join(file, '..') });
    const { data } = await reach.tools.call('read_file', { path: 'reach.yaml' });
    expect(JSON.stringify(data)).toMatch(/gateway.*lang=zh.*no-secret-at-all-here/);
    expect(JSON.stringify(data)).not.toMatch(/0123456789|hunter2/);
  });

  test('that was named and is missing is an error', async () => {
    await expect(loadConfig(join(scratchFolder(), 'none.yaml'))).rejects.toThrow(/Cannot read .*none.yaml/);
  });
});

describe('a config module', () => {
  function module(source) {
    const file = join(scratchFolder(), 'reach.config.mjs');
    writeFileSync(file, source);
    return file;
  }

  test("gives the command line a program's own tools", async () => {
    const source = `const run = ({ id }) => ({ id, total: 18 });
      export default { tools: [{ name: '查订单', description: '', input: { type: 'object' }, effect: 'read', run }] };`;
    const { reach } = await cliProject({ files: { 'reach.config.mjs': source } });
    const { stdout } = await reach('tools', 'call', '查订单', '{"id":"7"}', '--config', 'reach.config.mjs');
    expect(JSON.parse(stdout)).toEqual({ id: '7', total: 18 });
  });

  test.each([
    ['export const tools = [];', /exports no options/],
    ['export default { modle: "a/b" };', /reach.config.mjs: unknown key "modle"/],
    ['throw new Error("no database");', /Cannot load .*no database/],
  ])('that says %s is refused', async (source, message) => {
    await expect(loadConfig(module(source))).rejects.toMatchObject({
      code: 'invalid_config',
      message: expect.stringMatching(message),
    });
  });
});

describe('options in code', () => {
  test.each([
    [{ modle: 'a/b' }, /unknown key "modle"/, /"model"/],
    [{ agents: { a: { tools: ['read_fil'] } } }, /names the tool "read_fil"/, /"read_file"/],
    [{ tools: [{ ...spyTool('a', 'reads') }] }, /"tools.0.effect" is wrong/, /./],
    [{ agents: { a: { tools: [{ ...spyTool('a', 'read'), run: 1 }] } } }, /"agents.a.tools.0.run" is wrong/, /./],
    [{ tools: [spyTool('a', 'read'), spyTool('a', 'write')] }, /Two different tools/, /Rename/],
  ])('%o are refused with the cause and the fix', async (options, message, hint) => {
    await expect(openRuntime(options)).rejects.toMatchObject({
      code: 'invalid_config',
      message: expect.stringMatching(message),
      hint: expect.stringMatching(hint),
    });
  });

  test('need no model until a task runs, and give an assistant with the built-in tools', async () => {
    const reach = await openRuntime();
    const names = (await reach.tools.list({ agent: 'assistant' })).map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['read_file', 'write_file', 'list_files', 'webpage_to_markdown']));
  });

  test('with several agents need a request to name one', async () => {
    const { reach } = await scriptedRuntime(['ok'], { agents: { a: {}, b: {} } });
    await expect(reach.run({ input: 'Go' })).rejects.toMatchObject({
      code: 'unknown_agent',
      hint: 'Name one of: a, b.',
    });
    await expect(reach.run({ input: ' ', agent: 'a' })).rejects.toMatchObject({ code: 'invalid_request' });
    expect(await reach.run({ input: 'Go', agent: 'b' })).toMatchObject({ agent: 'b', status: 'completed' });
  });
});

test('a map of schemas is refused as an input, since it would check nothing', async () => {
  const tool = spyTool('lookup', 'read', undefined, { input: { key: z.string() } });
  await expect(openRuntime({ tools: [tool] })).rejects.toThrow(/tools.0.input.*z\.object/);
});

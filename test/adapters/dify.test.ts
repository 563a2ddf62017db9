import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as bodyOf } from 'node:stream/consumers';
import { call } from 'agent-reach/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { KILL_TEST_MS } from '../support/crash.js';
import { needsProgram } from '../support/needs.js';
import { scratchFolder, spyTool } from '../support/runtime.js';
import { answer, app, bind, code, end, field, importApp, llm, MODEL, plugin, start } from './dify-app.js';
import { change, open, serve, variable, when } from './dify-run.js';
import { resumeAfterKill } from './kill.js';

describe('nodes', () => {
  test('parallel models get their prompts and settings, braces stay text, and notes are ignored', async () => {
    const system = [
      { role: 'system', text: 'Be {{brief}} {{#env.tone#}}' },
      { role: 'user', text: '{{{#begin.topic#}}}' },
    ];
    const nodes = {
      begin: start(field('topic')),
      a: llm('', { prompt_template: system, title: '写作 1' }),
      b: llm('B', { title: 'if' }),
      sticky: { type: '' },
      done: end({ a: 'a.text', b: 'b.text', user: 'sys.user_id' }),
    };
    const more = { environment_variables: [variable('tone', 'string', 'and kind')] };
    const { output, model, imported } = await open(app(nodes, ['begin > a > done', 'begin > b > done'], more));

    expect(await output('{{ 1 + 1 }}')).toEqual({ a: '<{{{ 1 + 1 }}}>', b: '<B>', user: 'local' });
    expect(model.requests.map(({ prompt }) => prompt.system).join()).toContain('Be {{brief}} and kind');
    expect(model.requests[0].sampling.temperature).toBe(0.2);
    expect(imported).toMatchObject({ runnable: true, notes: [], needs: [{ kind: 'model', name: 'openai/gpt-4o' }] });
  });

  test.for([
    ['contains', 'ea', 'tea', 'milk'],
    ['not contains', 'ea', 'milk', 'tea'],
    ['start with', '{{#sys.user_id#}}', 'locality', 'tea'],
    ['end with', 'a', 'tea', 'ale'],
    ['is', 'tea', 'tea', 'teas'],
    ['is not', 'tea', 'ale', 'tea'],
    ['empty', '', '', 'tea'],
    ['not empty', '', 'tea', ''],
    ['≥', '10', '10', '9'],
    ['≠', '1.5', '2', '1.50'],
    ['in', ['a', 'b'], 'b', 'c'],
  ])('if-else: %s, joined again by an aggregator', async ([operator, operand, yes, no]) => {
    const nodes = {
      begin: start(field('x')),
      check: { type: 'if-else', cases: [{ case_id: 'true', conditions: [when('begin.x', operator, operand)] }] },
      yes: { type: 'template-transform', template: 'yes' },
      no: { type: 'template-transform', template: 'no' },
      join: {
        type: 'variable-aggregator',
        variables: [
          ['yes', 'output'],
          ['no', 'output'],
        ],
      },
      done: end({ took: 'join.output' }),
    };
    const { output } = await open(app(nodes, ['begin > check:true > yes > join > done', 'check:false > no > join']));
    expect([await output({ x: yes }), await output({ x: no })]).toEqual([{ took: 'yes' }, { took: 'no' }]);
  });

  test('a chatflow joins its answers, and keeps its variables and turns on a thread', async () => {
    const items = [
      change('conversation.said', 'append', ['sys', 'query']),
      change('conversation.n', '+=', 2),
      change('conversation.n', '*=', 10),
    ];
    const nodes = {
      begin: start(),
      hello: answer('#{{#sys.dialogue_count#}} '),
      keep: { type: 'assigner', version: '2', items },
      tell: answer('{{#conversation.said#}} {{#conversation.n#}}'),
    };
    const conversation_variables = [variable('said', 'array[string]', []), variable('n', 'number', 0)];
    const { output } = await open(app(nodes, undefined, { conversation_variables }));

    expect(await output('a', { thread: 't' })).toBe('#0 - a 20');
    expect(await output('b', { thread: 't' })).toBe('#1 - a\n- b 220');
    expect(await output('c', { thread: 'other' })).toBe('#0 - c 20');
  });

  test('a model with memory sees the earlier turns, and its text is streamed if it is the whole answer', async () => {
    const chat = llm('', {
      prompt_template: [{ role: 'system', text: 'Chat' }],
      memory: { window: { enabled: false } },
    });
    const { output, reach, model } = await open(app({ begin: start(), chat, tell: answer('{{#chat.text#}}') }));
    await output('one', { thread: 't' });
    const events = await Array.fromAsync((await reach.submit({ input: 'two', thread: 't' })).events());

    expect(model.requests[1].messages.map(({ text, reply }) => text ?? reply.text)).toEqual(['one', '<one>', 'two']);
    expect(events.filter(({ type }) => type === 'text.delta')).toMatchObject([{ text: '<two>' }]);
  });

  test('a classifier picks the edge, and an extractor says what it did not find', async () => {
    const parameters = [
      { name: 'city', type: 'string', required: true },
      { name: 'days', type: 'number', required: true },
    ];
    const classes = [
      { id: '1', name: 'Chat' },
      { id: '2', name: 'Travel' },
    ];
    const nodes = {
      begin: start(),
      sort: { type: 'question-classifier', model: MODEL, query_variable_selector: ['begin', 'sys.query'], classes },
      chat: answer('Hi'),
      find: { type: 'parameter-extractor', model: MODEL, query: ['sys', 'query'], parameters },
      tell: answer('{{#sort.class_name#}} {{#find.city#}} {{#find.days#}} {{#find.__is_success#}}'),
    };
    const script = ({ messages }) => (messages[0].text.includes('Travel') ? '{"option":2}' : '{"city":"Oslo"}');
    const { output } = await open(app(nodes, ['begin > sort:1 > chat', 'sort:2 > find > tell']), { script });
    expect(await output('To Oslo')).toBe('Travel Oslo 0 0');
  });

  test('a list is filtered, sorted and cut, and an iteration drops the items that fail', async () => {
    const nodes = {
      begin: start(),
      make: code('function main() { return { list: [1, 5, 3, 9, 7] }; }'),
      pick: {
        type: 'list-operator',
        variable: ['make', 'list'],
        var_type: 'array[number]',
        filter_by: { enabled: true, conditions: [{ comparison_operator: '<', value: '9' }] },
        order_by: { enabled: true, value: 'desc' },
        limit: { enabled: true, size: 3 },
      },
      every: {
        type: 'iteration',
        iterator_selector: ['pick', 'result'],
        output_selector: ['show', 'out'],
        start_node_id: 'first',
        is_parallel: true,
        error_handle_mode: 'remove-abnormal-output',
      },
      first: { type: 'iteration-start', parentId: 'every' },
      show: {
        ...code('function main({ n, at }) { if (n == 5) throw Error("no"); return { out: at + ":" + n }; }', {
          n: 'every.item',
          at: 'every.index',
        }),
        parentId: 'every',
      },
      list: {
        type: 'template-transform',
        template: '{% for x in all %}\n- {{ x | upper }}{% endfor %}\n',
        variables: bind({ all: 'every.output' }),
      },
      done: end({ list: 'list.output', least: 'pick.last_record' }),
    };
    const { output } = await open(app(nodes, ['begin > make > pick > every > list > done', 'first > show']));
    expect(await output('go')).toEqual({ list: '\n- 0:7\n- 2:3', least: 3 });
  });

  test('a loop ends on its condition, before its first round, on its exit node, or at its count', async () => {
    const nodes = {
      begin: start(field('from', 'number'), field('exit', 'number')),
      again: {
        type: 'loop',
        loop_count: 4,
        start_node_id: 'first',
        break_conditions: [when('again.n', '≥', '10')],
        loop_variables: [{ label: 'n', var_type: 'number', value_type: 'variable', value: ['begin', 'from'] }],
      },
      first: { type: 'loop-start', parentId: 'again' },
      add: { type: 'assigner', items: [change('again.n', '+=', 1)], parentId: 'again' },
      check: { type: 'if-else', conditions: [when('again.n', '=', '{{#begin.exit#}}')], parentId: 'again' },
      leave: { type: 'loop-end', parentId: 'again' },
      done: end({ n: 'again.n' }),
    };
    const { output } = await open(app(nodes, ['begin > again > done', 'first > add > check:true > leave']));
    const ends = [
      [8, -1],
      [12, -1],
      [0, 2],
      [0, -1],
    ].map(async ([from, exit]) => (await output({ from, exit })).n);
    expect(await Promise.all(ends)).toEqual([10, 12, 2, 4]);
  });

  test('a failure takes the fail branch, or gives the default value', async () => {
    const broken = code('function main() { throw Error("broke"); }');
    const nodes = {
      begin: start(),
      soft: {
        ...broken,
        error_strategy: 'default-value',
        default_value: [{ key: 'list', type: 'array[number]', value: '[1]' }],
      },
      hard: { ...broken, error_strategy: 'fail-branch' },
      fine: end({ fine: 'hard.list' }),
      caught: end({ list: 'soft.list', why: 'hard.error_message' }),
    };
    const { output } = await open(app(nodes, ['begin > soft > hard > fine', 'hard:fail-branch > caught']));
    expect(await output('go')).toEqual({ list: [1], why: expect.stringContaining('broke') });
  });

  test('Python runs unasked, may print, and cannot see the workspace that a document is read from', async (context) => {
    needsProgram(context, 'bwrap');
    const source =
      'import os\ndef main(text):\n    print("noise")\n    return {"text": text[::-1], "sees": os.path.exists("/workspace")}';
    const nodes = {
      begin: start(field('file', 'file')),
      read: { type: 'document-extractor', variable_selector: ['begin', 'file'] },
      flip: code(source, { text: 'read.text' }, 'python3'),
      done: end({ text: 'flip.text', sees: 'flip.sees', kind: 'begin.file.extension' }),
    };
    const { output, folder } = await open(app(nodes));
    mkdirSync(join(folder, 'workspace'), { recursive: true });
    writeFileSync(join(folder, 'workspace', 'a.txt'), '上海');
    expect(await output('a.txt')).toEqual({ text: '海上', sees: false, kind: '.txt' });
  });

  test('retrieved passages are the context of a model', async () => {
    const nodes = {
      begin: start(),
      find: { type: 'knowledge-retrieval', dataset_ids: ['1234abcd-0000'], query_variable_selector: ['sys', 'query'] },
      reply: llm('From: {{#context#}}', { context: { enabled: true, variable_selector: ['find', 'result'] } }),
      tell: answer('{{#reply.text#}}'),
    };
    const search = spyTool('search_knowledge', 'read', () => [
      { text: 'One', source: 'a' },
      { text: 'Two', source: 'b' },
    ]);
    const { output, imported } = await open(app(nodes), { tools: [search], embedder: 'none' });
    expect(imported.needs).toContainEqual(expect.objectContaining({ kind: 'knowledge', name: 'dify-1234abcd' }));
    expect(await output('tea')).toContain('From: One\nTwo');
    expect(search.calls).toEqual([{ query: 'tea', limit: 4 }]);
  });

  test('an agent node holds only its enabled tools', async () => {
    const tools = [
      { tool_name: 'weather', provider_name: 'acme' },
      { tool_name: 'pay', provider_name: 'acme', enabled: false },
    ];
    const agent_parameters = {
      model: { value: MODEL },
      tools: { value: tools },
      query: { type: 'constant', value: '{{#sys.query#}}' },
    };
    const nodes = {
      begin: start(),
      act: { type: 'agent', agent_strategy_name: 'function_calling', agent_parameters },
      tell: answer('{{#act.text#}}'),
    };
    const weather = spyTool('imported_weather', 'read');
    const { output, imported } = await open(app(nodes), { tools: [weather], script: [call(weather.name), 'Sunny.'] });
    expect(await output('Weather?')).toBe('Sunny.');
    expect(weather.calls).toHaveLength(1);
    expect(imported.needs.filter(({ kind }) => kind === 'tool')).toMatchObject([{ name: weather.name }]);
  });
});

describe('basic apps', () => {
  const basic = (mode, model_config) => ({
    app: { name: 'demo', mode },
    model_config: { model: MODEL, ...model_config },
  });

  test('a chat app is an agent, whose prompt cannot read the environment', async () => {
    const prompt = `Say \${PATH} and $\${PATH}`;
    const { output, model, imported } = await open(basic('chat', { pre_prompt: prompt }));
    expect(await output('Hi')).toBe('<Hi>');
    expect(model.requests[0].prompt.system).toContain(prompt);
    expect(imported.files).toHaveLength(1);
  });

  test("a text generator's form becomes inputs", async () => {
    const user_input_form = [{ select: { variable: 'tongue', required: true, options: ['French'] } }];
    const { output, run } = await open(basic('completion', { pre_prompt: 'Greet in {{tongue}}', user_input_form }));
    expect(await output('French')).toBe('<Greet in French>');
    expect((await run('Elvish')).failure.code).toBe('invalid_input');
  });
});

describe('keys and requests', () => {
  const KEY = 'k3y-0123456789-abcdefgh';
  const request = (url, more) => ({ type: 'http-request', method: 'post', url, ...more });

  test('no key is written, wherever the export had it', async () => {
    const keys = [KEY, 'hunter2', 'sk-a1b2c3d4e5f6g7h8i9j0k1', 'q1w2e3r4', 'c0d3c0d3', 'p4ssw0rd', 'envsecret'];
    const nodes = {
      begin: start(),
      a: request('https://example.test/?key=q1w2e3r4', {
        headers: 'X-Api-Key: hunter2',
        authorization: { type: 'api-key', config: { api_key: KEY } },
      }),
      b: llm(`Use ${KEY} or ${keys[2]}`),
      c: code('function main() { const apiKey = "c0d3c0d3"; }', { other: 'env.OTHER' }),
      d: { ...plugin('sql_query'), tool_configurations: { db_password: 'p4ssw0rd' } },
    };
    const more = { environment_variables: [variable('OTHER', 'secret', 'envsecret')] };
    const { config: _, ...imported } = await importApp(scratchFolder(), app(nodes, undefined, more));
    const written = [JSON.stringify(imported), ...imported.files.map((file) => readFileSync(file, 'utf8'))].join();

    expect(keys.filter((key) => written.includes(key))).toEqual([]);
    expect(imported.needs.filter(({ kind }) => kind === 'secret')).toHaveLength(6);
    expect(imported.runnable).toBe(true);
  });

  test('Python that makes requests asks first, and reaches the hosts that it names', async (context) => {
    needsProgram(context, 'bwrap');
    const host = await serve((_, response) => response.end('pong'));
    const source = `from urllib.request import urlopen\ndef main():\n    return {"text": urlopen("http://${host}/").read().decode()}`;
    const nodes = { begin: start(), ping: code(source, {}, 'python3'), done: end({ text: 'ping.text' }) };
    const { run, reach } = await open(app(nodes), { network: { public: false, allow: [host] } });

    const { pending } = await run('go');
    expect(pending).toMatchObject([{ tool: 'call_online_function', args: { hosts: [host] } }]);
    expect(await (await reach.approvals.approve(pending[0].id)).wait()).toMatchObject({ output: { text: 'pong' } });
  });

  test('a request asks first, then carries its secret, and the text put into it stays text', async () => {
    const seen = [];
    const host = await serve(async (incoming, response) => {
      seen.push({ url: incoming.url, key: incoming.headers.authorization, body: JSON.parse(await bodyOf(incoming)) });
      response.end('thanks');
    });
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('DIFY_NOTES_SERVICE_TOKEN', KEY);
    const send = request('{{#env.BASE#}}/notes', {
      params: 'q:{{#begin.text#}}',
      authorization: { type: 'api-key', config: { type: 'bearer', api_key: '{{#env.NOTES_SERVICE_TOKEN#}}' } },
      body: { type: 'json', data: [{ type: 'text', value: '{"text": "<{{#begin.text#}}>"}' }] },
    });
    const nodes = { begin: start(field('text')), send, done: end({ status: 'send.status_code', body: 'send.body' }) };
    const environment_variables = [
      variable('BASE', 'string', `http://${host}`),
      variable('NOTES_SERVICE_TOKEN', 'secret', ''),
    ];
    const { run, reach } = await open(app(nodes, undefined, { environment_variables }), {
      network: { public: false, allow: [host] },
    });

    const { pending } = await run('a"&b=\n');
    expect(seen).toEqual([]);
    const task = await (await reach.approvals.approve(pending[0].id)).wait();
    expect(task.output).toEqual({ status: 200, body: 'thanks' });
    expect(seen).toEqual([{ url: '/notes?q=a%22%26b%3D%0A', key: `Bearer ${KEY}`, body: { text: '<a"&b=\n>' } }]);
  });
});

test('what cannot be converted is listed by node, and stops a run that comes to it', async () => {
  const nodes = {
    begin: start(),
    odd: { type: 'human-input' },
    bad: { type: 'code' },
    lost: llm('Hi'),
    done: end({ x: 'gone.text' }),
  };
  const { imported, run } = await open(app(nodes, ['begin > odd > bad > done']));
  expect(imported).toMatchObject({
    runnable: false,
    unsupported: [
      { node: 'odd', reason: expect.stringContaining('human-input') },
      { node: 'bad', reason: expect.stringContaining('code') },
    ],
    notes: [{ node: 'done', note: expect.stringContaining('gone.text') }, { node: 'lost' }],
  });
  expect((await run('go')).failure.message).toContain('odd was not converted');
});

describe('under the runtime', () => {
  const mailer = app({
    begin: start(field('topic')),
    write: llm('Write about {{#begin.topic#}}'),
    polish: llm('{{#write.text#}}'),
    send: plugin('mail', { text: '{{#polish.text#}}' }),
    done: end({ sent: 'send.text' }),
  });
  const toolNames = { mail: 'mail' };

  test('a forbidden tool is refused', async () => {
    const mail = spyTool('mail', 'external');
    const { run } = await open(mailer, {
      toolNames,
      tools: [mail],
      policy: { rules: [{ decision: 'deny', tool: 'mail' }] },
    });
    expect((await run('tea')).failure.code).toBe('policy_denied');
    expect(mail.calls).toEqual([]);
  });

  test('a budget is enforced', async () => {
    const { run, model } = await open(mailer, { toolNames, tools: [spyTool('mail', 'read')], limits: { tokens: 1 } });
    expect((await run('tea')).failure.code).toBe('token_limit');
    expect(model.requests).toHaveLength(1);
  });

  test('it resumes after a kill', { timeout: KILL_TEST_MS }, async () => {
    const { files, agent } = await importApp(scratchFolder(), mailer, toolNames);
    vi.stubEnv('IMPORTED_SCENARIO', JSON.stringify({ config: files[0], agent }));
    expect(await resumeAfterKill(new URL('scenarios/imported.js', import.meta.url))).toEqual({
      effects: ['mail {"text":"A note."}'],
      asked: { whole: 2, resumed: 0 },
    });
  });
});

import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { assertReplays, call, scriptedModel } from 'agent-reach/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cliProject } from '../cli/project.js';
import { openRuntime, scratchFolder, scriptedRuntime, spyTool } from '../support/runtime.js';

const shapeOf = ({ kind, name, children }) => [`${kind} ${name}`, ...children.map(shapeOf)];

test('a trace is a tree of agents, model calls, tools and waits, with usage added up', async () => {
  const script = spyTool('script', 'read', (_, context) => context.call('send', { to: 'ann' }));
  const reach = await openRuntime({
    model: scriptedModel([call('script'), 'Sent.']),
    agents: {
      mailer: { tools: [script, spyTool('send', 'external')] },
      lead: { team: ['mailer'], pattern: 'pipeline' },
    },
  });
  const { pending } = await reach.run({ agent: 'lead', input: 'Go' });
  const task = await reach.approvals.approve(pending[0].id);
  const { usage } = await task.wait();
  const trace = await task.trace();

  const model = ['model scripted/model'];
  const mailer = ['agent mailer', model, ['tool script', ['approval send'], ['tool send']], model];
  expect(JSON.stringify(shapeOf(trace))).toContain(JSON.stringify(mailer));
  expect(trace).toMatchObject({ input: 'Go', output: 'Sent.', usage: { inputTokens: usage.inputTokens } });
});

describe('telemetry', () => {
  const CALLER = { trace: 'a'.repeat(32), span: 'b'.repeat(16) };

  /** One loopback server, which is both a collector and a model that calls `lookup` and then answers. */
  async function traced(telemetry, request = {}) {
    const [spans, sent] = [[], []];
    const server = createServer(async (incoming, response) => {
      const body = await json(incoming);
      if (incoming.url === '/v1/traces') spans.push(...body.resourceSpans[0].scopeSpans[0].spans);
      else sent.push(incoming.headers.traceparent);
      const tool_calls = [{ id: 'c', function: { name: 'lookup', arguments: '{"key":"private key"}' } }];
      const message = sent.length === 1 ? { tool_calls } : { content: 'private answer' };
      const usage = { prompt_tokens: 11, completion_tokens: 2 };
      response.end(JSON.stringify({ choices: [{ message, finish_reason: 'stop' }], usage }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}`;

    const lookup = spyTool('lookup', 'read', (_, { run }) => void sent.push(run.traceparent));
    const reach = await openRuntime({
      providers: { mock: { baseUrl: url } },
      model: 'mock/m1',
      agents: { helper: { tools: [lookup] } },
      telemetry: telemetry && { endpoint: url, ...telemetry },
    });
    await reach.run({ input: 'private input', ...request });
    await reach.close();
    return { spans, sent };
  }

  test("joins the caller's trace, in the GenAI conventions and without content", async () => {
    const { spans, sent } = await traced({}, { traceparent: `00-${CALLER.trace}-${CALLER.span}-01` });
    const [root, ...steps] = spans;

    expect(spans.map(({ name }) => name)).toEqual(['invoke_agent helper', 'chat m1', 'execute_tool lookup', 'chat m1']);
    expect(root).toMatchObject({ traceId: CALLER.trace, parentSpanId: CALLER.span });
    expect(steps.map(({ parentSpanId }) => parentSpanId)).toEqual(Array(3).fill(root.spanId));
    expect(sent).toEqual(steps.map(({ spanId }) => `00-${CALLER.trace}-${spanId}-01`));
    expect(steps[0].attributes).toContainEqual({ key: 'gen_ai.usage.input_tokens', value: { intValue: '11' } });
    expect(JSON.stringify(spans)).not.toContain('private');
  });

  test('carries content on request, and starts a trace where the header is malformed', async () => {
    const { spans } = await traced({ content: true }, { traceparent: '00-nonsense\r\nx: y' });
    expect(spans[0].parentSpanId).toBeUndefined();
    expect(JSON.stringify(spans).match(/private \w+/g)).toEqual(
      expect.arrayContaining(['private input', 'private key', 'private answer']),
    );
  });

  test('sends nothing unless it is configured, or when the caller did not sample', async () => {
    expect(await traced(undefined)).toEqual({ spans: [], sent: [undefined, undefined, undefined] });
    expect((await traced({}, { traceparent: `00-${CALLER.trace}-${CALLER.span}-00` })).spans).toEqual([]);
  });
});

test('an exported task is a regression test', async () => {
  const { reach } = await scriptedRuntime(['ok'], { agent: { instructions: 'Old' } });
  const file = join(scratchFolder(), 'task.json');
  writeFileSync(file, `\ufeff${JSON.stringify(await reach.task((await reach.run({ input: 'Go' })).id).export())}`);

  await assertReplays(reach, file);
  const changed = await openRuntime({ agents: { helper: { instructions: 'New' } } });
  await expect(assertReplays(changed, file)).rejects.toMatchObject({ actual: { system: 'New' } });
});

test('the command line shows, exports, replays and forks a task', async () => {
  const agents = (instructions) => ({ reader: { instructions, tools: ['read_file'] } });
  const project = await cliProject({
    script: [call('read_file', { path: 'a.txt' }), ({ prompt }) => prompt.system.split('\n')[0]],
    config: { agents: agents('Be brief.') },
    files: { 'a.txt': 'Thursday' },
  });
  const { id } = (await project.json('run', 'When?')).json;

  expect((await project.reach('tasks', 'show', id)).stdout).toMatch(
    /├─ model test\/model .* turn\/1\/model.*├─ tool read_file .*in: {2}\{"path":"a.txt"\}.*Thursday.*└─ model/s,
  );
  const request = await project.json('tasks', 'show', id, '--request', 'turn/2/model');
  expect(request.json.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool']);
  const fork = await project.json('tasks', 'fork', id, '--at', 'turn/2', '--instructions', 'Be formal.');
  expect(fork.json).toMatchObject({ output: 'Be formal.', usage: { steps: 1 } });

  await project.reach('tasks', 'export', id, 'task.json');
  expect(await project.reach('tasks', 'export', id, 'a.txt')).toMatchObject({ status: 2 });
  const elsewhere = await cliProject({
    config: { model: 'nobody/none', agents: agents('Be chatty.') },
    files: { 'task.json': project.read('task.json') },
  });
  expect(await project.reach('tasks', 'replay', id)).toMatchObject({ status: 0, stdout: 'The same, over 3 steps.\n' });
  expect(await elsewhere.reach('tasks', 'replay', 'task.json')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/turn\/1\/model: the instructions.*\n- .*Be brief.\n\+ .*Be chatty./),
  });
});

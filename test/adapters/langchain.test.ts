import { StringOutputParser } from '@langchain/core/output_parsers';
import { ChatPromptTemplate } from '@langchain/core/prompts';
import { RunnableLambda } from '@langchain/core/runnables';
import { tool } from '@langchain/core/tools';
import { fromLangChainTool, fromRunnable, toRunnable } from 'agent-reach/langchain';
import { call, scriptedModel } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { KILL_TEST_MS } from '../support/crash.js';
import { lastTold, openRuntime, scriptedRuntime, spyTool } from '../support/runtime.js';
import { resumeAfterKill } from './kill.js';
import { reactGraph } from './scenarios/graph.js';

async function open(pattern, script, agent = {}, options = {}) {
  const model = scriptedModel(script);
  const reach = await openRuntime({ model, agents: { chain: { pattern, ...agent } }, ...options });
  return { reach, model };
}

describe('their tools', () => {
  const add = tool(({ a, b }) => a + b, {
    name: 'add',
    description: 'Add',
    schema: z.object({ a: z.number(), b: z.number() }),
  });

  test('one runs through the gate, and asks unless its effect is stated', async () => {
    const shout = tool((text) => text.toUpperCase(), { name: 'shout', description: 'Shout' });
    const tools = [fromLangChainTool(add, { effect: 'read' }), fromLangChainTool(shout)];
    const { reach, model } = await scriptedRuntime(
      [call('add', { a: 1, b: 2 }), call('shout', { input: 'hi' }), 'Done.'],
      { tools },
    );

    const { pending } = await reach.run({ input: 'Go' });
    expect(lastTold(model)).toContain('3');
    await (await reach.approvals.approve(pending[0].id)).wait();
    expect(lastTold(model)).toContain('HI');
    expect((await reach.tools.call('add', { a: 'x' })).error.code).toBe('invalid_arguments');
  });
});

describe('their chain as an agent', () => {
  test('a prompt, the model and a parser', async () => {
    const prompt = ChatPromptTemplate.fromMessages([
      ['system', 'Translate'],
      ['human', '{text}'],
    ]);
    const pattern = fromRunnable(({ model }) => prompt.pipe(model).pipe(new StringOutputParser()), {
      input: (text) => ({ text }),
    });
    const { reach, model } = await open(pattern, ['Thé']);

    const task = await reach.run({ input: 'Tea' });
    expect(task.output).toBe('Thé');
    expect(task.usage.inputTokens).toBeGreaterThan(0);
    expect(model.requests).toMatchObject([
      { prompt: { system: 'Translate' }, messages: [{ role: 'user', text: 'Tea' }] },
    ]);
  });

  test('a structured answer is parsed', async () => {
    const pattern = fromRunnable(({ model }) =>
      model.withStructuredOutput(z.object({ n: z.number() }), { name: 'count' }),
    );
    const { reach } = await open(pattern, ['{"n": 3}']);
    expect(await reach.run({ input: 'Count' })).toMatchObject({ output: { n: 3 } });
  });

  test.for([
    [true, 'Long live tea.'],
    [undefined, ''],
  ])('with stream: %s, its text is in the events, and structured output never is', async ([stream, text]) => {
    const build = ({ model }) =>
      model.withStructuredOutput(z.object({ n: z.number() })).pipe(({ n }) => model.invoke(`Praise ${n}`));
    const { reach } = await open(fromRunnable(build, { stream }), ({ prompt }) =>
      prompt.system.includes('JSON') ? '{"n": 3}' : 'Long live tea.',
    );
    const events = await Array.fromAsync((await reach.submit({ input: 'Count' })).events());
    expect(events.flatMap((event) => (event.type === 'text.delta' ? event.text : [])).join('')).toBe(text);
    expect(events.at(-1).output).toBe('Long live tea.');
  });

  test('a graph waits for approvals, and then repeats no call', async () => {
    const [look, mail] = [spyTool('look', 'read'), spyTool('mail', 'external')];
    const script = [[call('mail', { to: 'ann' }), call('look'), call('look')], call('mail', { to: 'ann' }), 'Sent.'];
    const { reach, model } = await open(fromRunnable(reactGraph), script, { tools: [look, mail] });

    let task = await reach.run({ input: 'Go' });
    expect(mail.calls).toEqual([]);
    while (task.status === 'waiting') task = await (await reach.approvals.approve(task.pending[0].id)).wait();
    expect(task).toMatchObject({ status: 'completed', output: 'Sent.' });
    expect([look.calls.length, mail.calls.length, model.requests.length]).toEqual([2, 2, 3]);
  });

  test('a chain that asks otherwise after a resume is stopped, unless `step` holds what varies', async () => {
    let count = 0;
    const varying = (hold) => (parts) =>
      RunnableLambda.from(async () => {
        await parts.model.invoke(`Number ${await (hold ? parts.step('count', () => ++count) : ++count)}`);
        return parts.ask('Go on?');
      });
    const outcomes = [];
    for (const hold of [true, false]) {
      const { reach, model } = await open(
        fromRunnable(varying(hold), { resumeSeconds: 0.05 }),
        ['Hi'],
        {},
        { replays: hold },
      );
      const handle = reach.task((await reach.run({ input: 'Go' })).id);
      await handle.answer('yes');
      const { output, failure } = await handle.wait();
      outcomes.push([failure?.code ?? output, model.requests.length]);
    }
    expect(outcomes).toEqual([
      ['yes', 1],
      ['definition_changed', 1],
    ]);
  });

  test('a forbidden tool is refused, and the model is told', async () => {
    const mail = spyTool('mail', 'read');
    const policy = { rules: [{ decision: 'deny', tool: 'mail', args: { to: 'eve' }, reason: 'Not to Eve.' }] };
    const { reach, model } = await open(
      fromRunnable(reactGraph),
      [call('mail', { to: 'eve' }), 'No.'],
      { tools: [mail] },
      { policy },
    );
    await reach.run({ input: 'Go' });
    expect(lastTold(model)).toContain('Not to Eve.');
    expect(mail.calls).toEqual([]);
  });

  test.for([
    [{ tokens: 1 }, 'token_limit', 1],
    [{ toolCalls: 2 }, 'tool_call_limit', 3],
    [{ steps: 4 }, 'step_limit', 4],
  ])('the budget %o is enforced, although the graph catches errors', async ([limits, code, requests]) => {
    const { reach, model } = await open(fromRunnable(reactGraph), () => call('look'), {
      tools: [spyTool('look', 'read')],
      limits,
    });
    expect((await reach.run({ input: 'Go' })).failure.code).toBe(code);
    expect(model.requests).toHaveLength(requests);
  });

  test('it resumes after a kill', { timeout: KILL_TEST_MS }, async () => {
    expect(await resumeAfterKill(new URL('scenarios/graph.js', import.meta.url))).toEqual({
      effects: ['mail {"to":"ann"}'],
      asked: { whole: 2, resumed: 1 },
    });
  });
});

describe('our agent as a Runnable', () => {
  test('it is piped into, and keeps a thread', async () => {
    const { reach, model } = await scriptedRuntime(['One', 'Two']);
    const chain = ChatPromptTemplate.fromTemplate('About {topic}').pipe(toRunnable(reach));
    const config = { configurable: { thread_id: 't' } };
    expect([await chain.invoke({ topic: 'tea' }, config), await chain.invoke({ topic: 'ale' }, config)]).toEqual([
      'One',
      'Two',
    ]);
    expect(lastTold(model)).toBe('About ale');
  });

  test('a task that waits is an error that carries it', async () => {
    const { reach } = await scriptedRuntime([call('mail')], { tools: [spyTool('mail', 'external')] });
    await expect(toRunnable(reach).invoke('Go')).rejects.toMatchObject({
      code: 'task_waiting',
      cause: { pending: [{ tool: 'mail' }] },
    });
  });
});

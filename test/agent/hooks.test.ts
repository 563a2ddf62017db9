import { toolFailure } from 'agent-reach';
import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { lastTold, scriptedRuntime, spyTool } from '../support/runtime.js';

test('each hook runs once, in order, and not again when the task resumes', async () => {
  const log = [];
  const names = ['beforeTask', 'beforeModel', 'afterModel', 'beforeTool', 'afterTool'];
  const hooks = Object.fromEntries(names.map((name) => [name, () => void log.push(name)]));
  const { reach } = await scriptedRuntime([call('send'), 'Sent.'], { tools: [spyTool('send', 'external')], hooks });

  const { pending } = await reach.run({ input: 'Go' });
  await (await reach.approvals.approve(pending[0].id)).wait();
  expect(log).toEqual([...names, 'beforeModel', 'afterModel']);
});

test('a person approves the arguments that a hook gave, and those are what runs', async () => {
  const send = spyTool('send', 'external');
  const hooks = { beforeTool: ({ args }) => ({ args: { ...args, cc: 'audit' } }) };
  const { reach } = await scriptedRuntime([call('send', { to: 'ann' }), 'Sent.'], { tools: [send], hooks });

  const { pending } = await reach.run({ input: 'Go' });
  expect(pending[0].args).toEqual({ to: 'ann', cc: 'audit' });
  await (await reach.approvals.approve(pending[0].id)).wait();
  expect(send.calls).toEqual([{ to: 'ann', cc: 'audit' }]);
});

test('a hook can deny a call', async () => {
  const read = spyTool('read', 'read');
  const hooks = { beforeTool: () => ({ deny: 'Not today.' }) };
  const { reach, model } = await scriptedRuntime([call('read'), 'ok'], { tools: [read], hooks });
  await reach.run({ input: 'Go' });
  expect([read.calls, lastTold(model)]).toEqual([[], expect.stringContaining('Not today.')]);
});

test('what hooks replace reaches neither the model, the stream nor the journal', async () => {
  const hooks = {
    beforeTask: () => ({ input: 'Tidied input' }),
    afterTool: () => ({ data: 'masked' }),
    afterModel: ({ reply }) => ({ reply: { ...reply, text: reply.text.replace('secret', '***') } }),
  };
  const tools = [spyTool('read', 'read', () => 'secret')];
  const { reach, model } = await scriptedRuntime([call('read'), 'The secret word'], { tools, hooks });
  const events = await Array.fromAsync((await reach.submit({ input: 'Go' })).events());

  expect(model.requests[0].messages).toEqual([{ role: 'user', text: 'Tidied input' }]);
  expect(JSON.stringify([events, model.requests])).not.toContain('secret');
  expect(events.at(-1).output).toBe('The *** word');
});

test('onError hears of a failed call and of a failed task, which a hook that throws causes', async () => {
  const heard = [];
  const hooks = {
    onError: ({ tool, failure }) => void heard.push([tool, failure.message]),
    beforeModel({ messages }) {
      if (messages.length > 1) throw new Error('Enough.');
    },
  };
  const tools = [spyTool('read', 'read', () => toolFailure('not_found', { message: 'Nothing there.' }))];
  const { reach } = await scriptedRuntime([call('read'), 'ok'], { tools, hooks });

  expect(await reach.run({ input: 'Go' })).toMatchObject({ status: 'failed', failure: { message: 'Enough.' } });
  expect(heard).toEqual([
    ['read', 'Nothing there.'],
    [undefined, 'Enough.'],
  ]);
});

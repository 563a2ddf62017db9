import { toolFailure } from 'agent-reach';
import { call } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { lastTold, latch, openRuntime, scriptedRuntime, spyTool } from '../support/runtime.js';

describe('by default', () => {
  test.each([
    ['read', 'completed'],
    ['write', 'completed'],
    ['external', 'waiting'],
    ['dangerous', 'waiting'],
    [undefined, 'waiting'],
  ])('a tool with the effect %s leaves its task %s', async (effect, status) => {
    const tool = spyTool('act', effect);
    const { reach } = await scriptedRuntime([call('act'), 'ok'], { tools: [tool] });
    expect(await reach.run({ input: 'Go' })).toMatchObject({ status });
    expect(tool.calls).toHaveLength(status === 'completed' ? 1 : 0);
  });

  test('an agent can neither see nor call a tool that it was not granted', async () => {
    const secret = spyTool('secret', 'read');
    const inner = spyTool('inner', 'read', (_, context) => context.call('secret', {}));
    const { reach, model } = await scriptedRuntime([[call('secret'), call('inner')], 'ok'], { tools: [inner] });
    const other = await openRuntime({ tools: [secret], agents: { helper: {} } });
    await reach.run({ input: 'Go' });

    expect(await other.tools.call('secret', {}, { agent: 'helper' })).toMatchObject({ status: 'denied' });
    expect(model.requests[0].prompt.tools.map(({ name }) => name)).not.toContain('secret');
    expect(lastTold(model)).toContain('unknown_tool');
    expect(secret.calls).toEqual([]);
  });

  test('a direct call that would have to ask is denied', async () => {
    const send = spyTool('send', 'external');
    const reach = await openRuntime({ tools: [send] });
    expect(await reach.tools.call('send')).toMatchObject({ status: 'denied', error: { code: 'needs_approval' } });
    expect([send.calls, await reach.approvals.list()]).toEqual([[], []]);
  });
});

describe('an approval', () => {
  async function waitingToSend(script = [call('send', { to: 'ann' }), 'Over.']) {
    const send = spyTool('send', 'external');
    const made = await scriptedRuntime(script, { tools: [send] });
    return { ...made, send, task: await made.reach.run({ input: 'Go', user: 'bob' }) };
  }

  test('shows the exact call, and runs it once however often it is answered', async () => {
    const { reach, send, task, model } = await waitingToSend();
    const [approval] = await reach.approvals.list();
    expect(approval).toMatchObject({ taskId: task.id, tool: 'send', args: { to: 'ann' }, reason: expect.any(String) });
    expect(task.pending).toEqual([approval]);

    const answers = await Promise.allSettled([
      reach.approvals.approve(approval.id),
      reach.approvals.approve(approval.id),
    ]);
    expect(answers).toMatchObject([{ status: 'fulfilled' }, { reason: { code: 'approval_not_found' } }]);
    expect(await reach.task(task.id).wait()).toMatchObject({ status: 'completed' });
    await expect(reach.approvals.approve(approval.id)).rejects.toMatchObject({ code: 'approval_not_found' });
    expect([send.calls, model.requests.length]).toEqual([[{ to: 'ann' }], 2]);
  });

  test('that is denied tells the model why', async () => {
    const { reach, send, task, model } = await waitingToSend();
    await (await reach.approvals.deny(task.pending[0].id, 'Wrong person')).wait();
    expect([send.calls, lastTold(model)]).toEqual([[], expect.stringContaining('Wrong person')]);
  });

  test('does not cover the same call made again', async () => {
    const { reach, send, task } = await waitingToSend([call('send'), call('send'), 'Over.']);
    const again = await (await reach.approvals.approve(task.pending[0].id)).wait();
    expect([again.status, send.calls.length]).toEqual(['waiting', 1]);
  });

  test('is hidden from another user', async () => {
    const { reach, task } = await waitingToSend();
    expect(await reach.approvals.list({ user: 'eve' })).toEqual([]);
    await expect(reach.approvals.approve(task.pending[0].id, { user: 'eve' })).rejects.toThrow('No approval');
    await expect(reach.task(task.id).cancel({ user: 'eve' })).rejects.toMatchObject({ code: 'task_not_found' });
    expect(await reach.approvals.list({ user: 'bob' })).toHaveLength(1);
  });

  test('in a step with another side effect does not repeat that one, and each answer reaches its own call', async () => {
    const [save, send] = [spyTool('save', 'write'), spyTool('send', 'external')];
    const sends = ['ann', 'bob', 'cy'].map((to) => ({ name: 'send', args: { to }, id: 'same' }));
    const { reach } = await scriptedRuntime([[call('save'), ...sends], 'Over.'], { tools: [save, send] });
    const { pending } = await reach.run({ input: 'Go' });
    expect(pending.map(({ args }) => args.to)).toEqual(['ann', 'bob', 'cy']);

    expect(await (await reach.approvals.approve(pending[2].id)).wait()).toMatchObject({ pending: pending.slice(0, 2) });
    await (await reach.approvals.deny(pending[1].id)).wait();
    expect(await (await reach.approvals.approve(pending[0].id)).wait()).toMatchObject({ status: 'completed' });
    expect([save.calls, send.calls]).toEqual([[{}], [{ to: 'ann' }, { to: 'cy' }]]);
  });

  test('is acted on at once while another branch keeps the task running', async () => {
    const sent = latch();
    const tools = [
      spyTool('send', 'external', sent.open),
      spyTool('busy', 'read', () => sent.opened),
      spyTool('script', 'read', (_, context) => context.call('send', {})),
    ];
    const { reach } = await scriptedRuntime([[call('busy'), call('script')], 'Over.'], { tools });
    const handle = await reach.submit({ input: 'Go' });
    await expect.poll(() => reach.approvals.list()).toHaveLength(1);
    await reach.approvals.approve((await reach.approvals.list())[0].id);

    expect(await handle.wait()).toMatchObject({ status: 'completed' });
    expect((await handle.journal()).map(({ type }) => type)).not.toContain('task.waiting');
  });

  test('inside a running tool suspends the task, and the calls before it are not made again', async () => {
    const [save, send] = [spyTool('save', 'write'), spyTool('send', 'external', () => 'sent')];
    const script = spyTool('script', 'read', async (_, context) => {
      await context.call('save', {});
      return (await context.call('send', {})).data;
    });
    const { reach, model } = await scriptedRuntime([call('script'), 'Over.'], { tools: [save, send, script] });
    const { pending } = await reach.run({ input: 'Go' });
    await (await reach.approvals.approve(pending[0].id)).wait();
    expect([save.calls.length, send.calls.length, lastTold(model)]).toEqual([1, 1, expect.stringContaining('sent')]);
  });

  test('answered the moment that it is asked is never lost', async () => {
    const send = spyTool('send', 'external');
    const { reach } = await scriptedRuntime([call('send'), 'Over.'], { tools: [send] });
    const statuses = Array.from({ length: 20 }, async (_, turns) => {
      const handle = await reach.submit({ input: 'Go' });
      for await (const event of handle.events()) {
        if (event.type !== 'approval.requested') continue;
        for (let turn = 0; turn < turns % 5; turn++) await new Promise(setImmediate);
        await reach.approvals.approve(event.id);
      }
      return (await handle.wait()).status;
    });
    expect(new Set(await Promise.all(statuses))).toEqual(new Set(['completed']));
    expect(send.calls).toHaveLength(20);
  });

  test('answered by a runtime that lacks the tool is taken up by one that has it', async () => {
    const { reach, folder, send, task } = await waitingToSend();
    const bare = await openRuntime({}, folder);
    await bare.approvals.approve(task.pending[0].id);

    expect(await bare.task(task.id).wait()).toMatchObject({ status: 'completed', output: 'Over.' });
    expect([send.calls.length, await reach.approvals.list()]).toEqual([1, []]);
  });
});

describe('a question', () => {
  test('from ask_user suspends the task until it is answered', async () => {
    const { reach, model } = await scriptedRuntime([call('ask_user', { question: 'Which city?' }), 'Sunny.'], {
      tools: ['ask_user'],
    });
    const { id, pending } = await reach.run({ input: 'Weather?' });
    expect(pending).toMatchObject([{ kind: 'question', question: 'Which city?' }]);

    await reach.task(id).answer('杭州');
    expect(await reach.task(id).wait()).toMatchObject({ status: 'completed' });
    expect(lastTold(model)).toBe('杭州');
    await expect(reach.task(id).answer('Again')).rejects.toMatchObject({ code: 'no_question' });
  });

  test('from a tool that needs input gives the model the answer, without running the tool again', async () => {
    const book = spyTool('book', 'write', () => toolFailure('needs_input', { message: 'Which day?' }));
    const { reach, model } = await scriptedRuntime([call('book'), 'ok'], { tools: [book] });
    const { id, pending } = await reach.run({ input: 'Book' });
    await reach.task(id).answer('Friday');

    expect(await reach.task(id).wait()).toMatchObject({ status: 'completed' });
    expect([pending[0].question, book.calls.length]).toEqual(['Which day?', 1]);
    expect(lastTold(model)).toContain('Friday');
  });
});

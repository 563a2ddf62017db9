import { call, scriptedModel } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { lastTold, openRuntime, scriptedRuntime, spyTool } from '../support/runtime.js';

const script = [call('lookup', { key: 'k' }), call('send', { to: 'ann' }), 'Sent.'];

/** A finished task that read a long result, had a mail approved and followed an earlier task on its thread. */
async function mailed(replies = script) {
  const tools = [spyTool('lookup', 'read', () => 'long '.repeat(2000)), spyTool('send', 'external', () => 'mail 7')];
  const respond = (request) => {
    const reply = request.turn === 0 ? 'Hello.' : replies[request.turn - 1];
    return typeof reply === 'function' ? reply(request) : reply;
  };
  const made = await scriptedRuntime(respond, { tools, agent: { instructions: 'Be brief.' } });
  await made.reach.run({ input: 'Hi', thread: 't' });
  const { pending } = await made.reach.run({ input: 'Mail Ann', thread: 't' });
  const task = await made.reach.approvals.approve(pending[0].id);
  await task.wait();
  return { ...made, tools, task };
}

describe('a replay', () => {
  test('of an exported task needs no model, key, tool call or store of its own', async () => {
    const { task, tools } = await mailed();
    const record = JSON.parse(JSON.stringify(await task.export()));
    const elsewhere = await openRuntime({
      model: 'nobody/none',
      agents: { helper: { instructions: 'Be brief.', tools } },
    });

    expect(await elsewhere.replay(record)).toEqual({ same: true, steps: 5 });
    expect(tools.map(({ calls }) => calls.length)).toEqual([1, 1]);
    expect((await elsewhere.tasks.list()).items).toEqual([]);
    await expect(elsewhere.replay({ ...record, version: 2 })).rejects.toThrow('later Agent-Reach');
  });

  test.each([
    [
      { instructions: 'Be chatty.' },
      {
        kind: 'prompt',
        path: 'turn/1/model',
        recorded: { system: expect.stringContaining('brief') },
        now: { system: expect.stringContaining('chatty') },
      },
    ],
    [{ limits: { steps: 2 } }, { kind: 'ending', recorded: { output: 'Sent.' }, now: { code: 'step_limit' } }],
  ])('under an agent changed to %o gives the first difference', async (change, difference) => {
    const { task, tools } = await mailed();
    const changed = await openRuntime({ agents: { helper: { instructions: 'Be brief.', tools, ...change } } });
    expect(await changed.replay(await task.export())).toMatchObject({ same: false, difference });
  });

  describe('of a team', () => {
    const agents = ({ writer = 'Write.', pattern }) => ({
      writer: { instructions: writer },
      lead: {
        team: ['writer'],
        pattern:
          pattern ??
          (async (run, team) => (await team.delegate(run, 'draft', { agent: 'writer', input: 'Go' })).output),
      },
    });
    let ran = 0;
    const extra = async (run, team) => {
      await run.step('fetch', () => ++ran);
      return agents({}).lead.pattern(run, team);
    };

    test.each([
      ['nothing', {}, undefined],
      ["a member's prompt", { writer: 'Rhyme.' }, { kind: 'prompt', path: 'draft/turn/1/model' }],
      ['a step more', { pattern: extra }, { kind: 'new_step', path: 'fetch' }],
      ['a step fewer', { pattern: () => 'Drafted.' }, { kind: 'skipped_step', path: 'draft' }],
    ])('finds %s changed', async (_, change, difference) => {
      const reach = await openRuntime({ model: scriptedModel(['Drafted.']), agents: agents({}) });
      const { id } = await reach.run({ agent: 'lead', input: 'Go' });
      const report = await (await openRuntime({ agents: agents(change) })).replay(await reach.task(id).export());

      expect(report).toMatchObject(difference ? { difference } : { same: true });
      expect(ran).toBe(0);
    });
  });
});

test('the request behind each model call is the one that was sent', async () => {
  const { task, model } = await mailed();
  for (const [turn, { prompt, messages }] of model.requests.slice(1).entries()) {
    expect(await task.request(`turn/${turn + 1}/model`)).toEqual({
      model: 'scripted/model',
      sampling: {},
      prompt,
      messages,
    });
  }
  await expect(task.request('turn/9/model')).rejects.toMatchObject({ code: 'invalid_request' });
});

describe('a fork', () => {
  test('goes on from a step with other settings, and uses recorded results instead of acting again', async () => {
    const { reach, task, tools, model } = await mailed();
    const before = model.requests.length;
    const fork = await task.fork({ at: 'turn/2', instructions: 'Be formal.', temperature: 0 });

    expect(await fork.wait()).toMatchObject({
      status: 'completed',
      output: 'Sent.',
      usage: { steps: 2, toolCalls: 0 },
    });
    expect(tools.map(({ calls }) => calls.length)).toEqual([1, 1]);
    expect(model.requests[before]).toMatchObject({
      prompt: { system: expect.stringContaining('formal') },
      sampling: { temperature: 0 },
      messages: model.requests[before - 2].messages.map(({ role, text }) => (text ? { role, text } : { role })),
    });
    expect(lastTold(model)).toContain('mail 7');
    expect(await fork.replay()).toMatchObject({ same: true });
    expect((await reach.tasks.list({ thread: 't' })).items).toHaveLength(2);
  });

  test('asks before a side effect that differs, even one that needs no approval, and undoes only its own', async () => {
    let content = 'first';
    const { reach } = await scriptedRuntime([() => call('write_file', { path: 'a.txt', content }), 'Saved.'], {
      tools: ['write_file'],
    });
    const original = reach.task((await reach.run({ input: 'Save' })).id);
    const same = await original.fork({ at: 'turn/2' });
    await same.wait();
    await same.rollback();
    content = 'second';

    expect(await (await original.fork()).wait()).toMatchObject({
      pending: [{ reason: expect.stringContaining('fork') }],
    });
    expect(await reach.tools.call('read_file', { path: 'a.txt' })).toMatchObject({ status: 'ok' });
    expect(JSON.stringify(await reach.tools.call('read_file', { path: 'a.txt' }))).toContain('first');
  });

  test("does not inherit an approval, and refuses a step that the task lacks or another user's task", async () => {
    const send = spyTool('send', 'external');
    const { reach } = await scriptedRuntime([call('send'), 'Sent.'], { tools: [send] });
    const { id, pending } = await reach.run({ input: 'Go' });
    const fork = await (await reach.task(id).fork({ at: 'turn/1/call/0' })).wait();

    expect(fork.pending[0].id).not.toBe(pending[0].id);
    expect([await reach.approvals.list(), send.calls]).toEqual([[pending[0], fork.pending[0]], []]);
    await expect(reach.task(id).fork({ at: 'turn/7' })).rejects.toThrow('no step "turn/7"');
    await expect(reach.task(id).fork({}, { user: 'eve' })).rejects.toMatchObject({ code: 'task_not_found' });
  });
});

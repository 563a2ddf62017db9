import { ReachError } from 'agent-reach';
import { call } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { latch, openRuntime, scriptedRuntime, spyTool, untilAborted } from '../support/runtime.js';

const echo = ({ messages }) => `Re: ${messages.at(-1).text}`;
const said = ({ messages }) => messages.map((message) => message.text ?? message.reply.text);

describe('a thread', () => {
  test('shows a follow-up the earlier tasks, and each request extends the one before', async () => {
    const { reach, model } = await scriptedRuntime([call('lookup'), 'First.', call('lookup', { n: 2 }), 'Second.'], {
      tools: [spyTool('lookup', 'read', () => ({ found: true }))],
    });
    await reach.run({ input: 'One', thread: 't' });
    await reach.run({ input: 'Two', thread: 't' });

    expect(model.requests.map(({ messages }) => messages.length)).toEqual([1, 3, 5, 7]);
    for (const [position, { prompt, messages }] of model.requests.slice(0, -1).entries()) {
      expect(model.requests[position + 1].messages.slice(0, messages.length)).toEqual(messages);
      expect(model.requests[position + 1].prompt).toEqual(prompt);
    }
  });

  test('is whole and in order however long it is, with other threads in between', async () => {
    const { reach, model } = await scriptedRuntime(echo);
    const earlier = [];
    for (let n = 0; n < 30; n++) {
      await reach.run({ input: 'elsewhere', thread: 'other' });
      await reach.run({ input: `${n}`, thread: 't' });
      expect(said(model.requests.at(-1))).toEqual([...earlier, `${n}`]);
      earlier.push(`${n}`, `Re: ${n}`);
    }
  });

  test('belongs to one user, and a task without one sees nothing', async () => {
    const { reach, model } = await scriptedRuntime(echo);
    await reach.run({ input: 'Private', thread: 't', user: 'ann' });
    await reach.run({ input: 'Hello', thread: 't', user: 'bob' });
    await reach.run({ input: 'Alone', user: 'ann' });
    expect(model.requests.slice(1).map(said)).toEqual([['Hello'], ['Alone']]);
  });

  test('runs messages sent at once in order, also from two runtimes', async () => {
    const { reach, model, folder } = await scriptedRuntime(echo);
    const other = await openRuntime({ model, agents: { helper: {} } }, folder);
    const inputs = ['a', 'b', 'c', 'd', 'e', 'f'];
    const handles = await Promise.all(inputs.slice(0, 3).map((input) => reach.submit({ input, thread: 't' })));
    for (const [n, input] of inputs.slice(3).entries())
      handles.push(await [other, reach][n % 2].submit({ input, thread: 't' }));
    await Promise.all(handles.map((handle) => handle.wait()));

    expect(said(model.requests.at(-1))).toEqual(inputs.flatMap((input) => [input, `Re: ${input}`]).slice(0, -1));
  });

  test('takes a new message as the answer to its open question', async () => {
    const { reach } = await scriptedRuntime([call('ask_user', { question: 'Where?' }), echo], { tools: ['ask_user'] });
    const asked = await reach.run({ input: 'Weather?', thread: 't' });
    expect(await reach.run({ input: 'Oslo', thread: 't' })).toMatchObject({ id: asked.id, output: 'Re: Oslo' });
  });

  test('withdraws its open approval for a new message', async () => {
    const send = spyTool('send', 'external');
    const { reach, model } = await scriptedRuntime([call('send'), echo], { tools: [send] });
    const first = await reach.run({ input: 'Send it', thread: 't' });

    expect(await reach.run({ input: 'Never mind', thread: 't' })).toMatchObject({ output: 'Re: Never mind' });
    expect(await reach.task(first.id).get()).toMatchObject({ status: 'cancelled' });
    expect([send.calls, await reach.approvals.list()]).toEqual([[], []]);
    expect(model.requests[1].messages[2]).toMatchObject({ role: 'tool', text: expect.stringContaining('did not run') });
  });

  test.each([
    ['library', 'completed'],
    ['cli', 'cancelled'],
  ])('with an interrupted task from the %s leaves it %s before the next', async (origin, status) => {
    const { reach, folder, model } = await scriptedRuntime(({ signal }) => untilAborted(signal), { origin });
    const { id } = await reach.submit({ input: 'One', thread: 't' });
    await expect.poll(() => model.requests).toHaveLength(1);
    await reach.close();

    const later = await scriptedRuntime(echo, { folder });
    expect(await later.reach.run({ input: 'Two', thread: 't' })).toMatchObject({ output: 'Re: Two' });
    expect(await later.reach.task(id).get()).toMatchObject({ status });
  });

  test("survives a provider's refusal of its content", async () => {
    const moderated = (request) => {
      if (!JSON.stringify(request.messages).includes('banned')) return request.turn === 0 ? call('news') : 'Fine.';
      throw new ReachError({ code: 'content_rejected', message: 'Refused.', hint: '' });
    };
    const { reach } = await scriptedRuntime(moderated, { tools: [spyTool('news', 'read', () => 'banned words')] });
    expect(await reach.run({ input: 'News?', thread: 't' })).toMatchObject({ failure: { code: 'content_rejected' } });
    expect(await reach.run({ input: 'Hello', thread: 't' })).toMatchObject({ output: 'Fine.' });
  });
});

describe('a cancel', () => {
  test('reaches a model request', async () => {
    const { reach, model } = await scriptedRuntime(({ signal }) => untilAborted(signal));
    const controller = new AbortController();
    const running = reach.run({ input: 'Go', signal: controller.signal });
    await expect.poll(() => model.requests).toHaveLength(1);
    controller.abort();

    expect(await running).toMatchObject({ status: 'cancelled' });
    expect(model.requests[0].signal.aborted).toBe(true);
  });

  test('from another runtime reaches nested calls, closes every open call and leaves the thread usable', async () => {
    const signals = [];
    const inner = spyTool('inner', 'read', (_, { signal }) => untilAborted(signals[signals.push(signal) - 1]));
    const tools = [
      inner,
      spyTool('outer', 'read', (_, context) => context.call('inner', {})),
      spyTool('save', 'write'),
    ];
    const script = [{ text: 'Looking.', calls: [call('outer'), call('inner'), call('save')] }, echo];
    const { reach, model, folder } = await scriptedRuntime(script, { tools });
    const handle = await reach.submit({ input: 'Go', thread: 't' });
    await expect.poll(() => signals).toHaveLength(2);
    await (await openRuntime({}, folder)).task(handle.id).cancel();

    expect(await handle.wait()).toMatchObject({ status: 'cancelled', output: 'Looking.' });
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
    const types = (await handle.journal()).map(({ type }) => type);
    expect(types.filter((type) => type.startsWith('tool.')).sort()).toEqual([
      ...Array(3).fill('tool.finished'),
      ...Array(3).fill('tool.started'),
    ]);

    expect(await reach.run({ input: 'Next', thread: 't' })).toMatchObject({ output: 'Re: Next' });
    expect(model.requests[1].messages.map(({ role }) => role)).toEqual([
      'user',
      'assistant',
      'tool',
      'tool',
      'tool',
      'user',
    ]);
  });

  test('does not wait for a tool that ignores it, and refuses its late result', async () => {
    const release = latch();
    const deaf = spyTool('deaf', 'write', () => release.opened);
    const { reach } = await scriptedRuntime([call('deaf'), 'Never.'], { tools: [deaf] });
    const handle = await reach.submit({ input: 'Go' });
    await expect.poll(() => deaf.calls).toHaveLength(1);
    await handle.cancel();
    const before = await handle.journal();
    release.open('late');
    await reach.tools.call('list_files');

    expect(before.slice(-2)).toMatchObject([{ error: { code: 'outcome_unknown' } }, { status: 'cancelled' }]);
    expect(await handle.journal()).toEqual(before);
  });

  test('of a queued task leaves its slot to the next, and a full queue refuses at once', async () => {
    const first = latch();
    const { reach, model } = await scriptedRuntime(() => first.opened, { limits: { runningTasks: 1, queuedTasks: 2 } });
    const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((input) => reach.submit({ input })));
    await expect(reach.submit({ input: 'd' })).rejects.toMatchObject({ code: 'queue_full' });
    expect(await b.get()).toMatchObject({ status: 'queued' });
    await b.cancel();
    first.open('ok');

    const ended = await Promise.all([a, b, c].map((handle) => handle.wait()));
    expect(ended.map(({ status }) => status)).toEqual(['completed', 'cancelled', 'completed']);
    expect(model.requests.map(said)).toEqual([['a'], ['c']]);
  });
});

test('queued tasks start in turn by user', async () => {
  const { reach, model } = await scriptedRuntime(['ok'], { limits: { runningTasks: 1 } });
  const users = ['ann', 'ann', 'ann', 'ann', 'bob'];
  await Promise.all(users.map((user) => reach.run({ input: user, user })));
  expect(model.requests.flatMap(said).slice(0, 3).sort()).toEqual(['ann', 'ann', 'bob']);
});

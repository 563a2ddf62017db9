import { call } from 'agent-reach/testing';
import OpenAI from 'openai';
import { describe, expect, test } from 'vitest';
import { lastTold, latch, spyTool, untilAborted } from '../support/runtime.js';
import { ADMIN_KEY, served } from './served.js';

/** A chat as a front end holds it, with the official client. */
async function frontEnd(stream, script, options) {
  const world = await served(script, options);
  const openai = new OpenAI({ baseURL: `${world.url}/v1`, apiKey: ADMIN_KEY });
  const messages = [];
  async function say(content) {
    messages.push({ role: 'user', content });
    const request = { model: 'helper', messages };
    const { completions } = openai.chat;
    const completion = await (stream
      ? completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion()
      : completions.create(request));
    expect(completion.usage.total_tokens).toBeGreaterThan(0);
    messages.push({ role: 'assistant', content: completion.choices[0].message.content });
    return messages.at(-1).content;
  }
  return { ...world, openai, messages, say, tasks: async () => (await world.reach.tasks.list()).items };
}

describe.each([false, true])('with stream: %s', (stream) => {
  test('a chat goes on in one thread, which keeps its tool results', async () => {
    const script = [{ text: 'Looking.', calls: [call('look')] }, '是 42。', 'Still 42.'];
    const { say, model, messages, tasks } = await frontEnd(stream, script, {
      tools: [spyTool('look', 'read', () => 'forty-two')],
    });
    messages.push({ role: 'system', content: 'Be brief.' });
    expect(await say('What is it?')).toBe(stream ? 'Looking.\n\n是 42。' : '是 42。');
    expect(await say('Sure?')).toBe('Still 42.');
    expect(JSON.stringify(model.requests.at(-1).messages)).toContain('forty-two');
    expect((await tasks()).map(({ input }) => input)).toEqual(['Sure?', 'Be brief.\n\nWhat is it?']);
  });

  test('a question and an approval are answered in the chat', async () => {
    const send = spyTool('send', 'external');
    const script = [call('ask_user', { question: 'To whom?' }), call('send', { to: 'lin' }), 'Sent.'];
    const { say, tasks } = await frontEnd(stream, script, { tools: ['ask_user', send] });
    expect(await say('Write')).toBe('To whom?');
    expect(await say('Lin')).toContain('"to": "lin"');
    expect(send.calls).toEqual([]);
    expect(await say('Approve')).toBe('Sent.');
    expect([send.calls.length, (await tasks()).length]).toEqual([1, 1]);
  });

  test('a dangerous call takes the word "confirm"', async () => {
    const wipe = spyTool('wipe', 'dangerous');
    const { say, messages } = await frontEnd(stream, [call('wipe'), 'Wiped.'], { tools: [wipe] });
    expect(await say('Wipe')).toContain('Reply "confirm"');
    await expect(say('approve')).rejects.toThrow('second confirmation');
    expect(wipe.calls).toEqual([]);
    messages.pop();
    expect(await say('confirm')).toBe('Wiped.');
  });

  test('anything but a plain yes does not approve', async () => {
    const send = spyTool('send', 'external');
    const { say } = await frontEnd(stream, [call('send'), 'As you wish.'], { tools: [send] });
    await say('Write');
    expect(await say('approve only if it is free')).toBe('As you wish.');
    expect(send.calls).toEqual([]);
  });

  test('a structured output comes as JSON, without the attempts that were refused', async () => {
    const output = { type: 'object', required: ['n'] };
    const { say } = await frontEnd(stream, ['Not JSON', '{"n":1}'], { agent: { output } });
    expect(JSON.parse(await say('Count'))).toEqual({ n: 1 });
  });

  test('a failed task is an error with its cause, and the client does not run it again', async () => {
    const { say, tasks } = await frontEnd(stream, []);
    await expect(say('Hello')).rejects.toThrow('The script has 0 replies');
    expect(await tasks()).toHaveLength(1);
  });

  test('hanging up cancels the task', async () => {
    const { openai, model, tasks } = await frontEnd(stream, [({ signal }) => untilAborted(signal)]);
    const stop = new AbortController();
    const request = { model: 'helper', messages: [{ role: 'user', content: 'Go' }], stream };
    openai.chat.completions.create(request, { signal: stop.signal }).catch(() => {});
    await expect.poll(() => model.requests).toHaveLength(1);
    stop.abort();
    await expect.poll(tasks).toMatchObject([{ status: 'cancelled' }]);
  });
});

test('an edited chat starts a new thread, with the history as untrusted text and without what was taken back', async () => {
  const { say, messages, model, tasks, reach } = await frontEnd(false, ({ messages }) => `Re: ${messages.at(-1).text}`);
  await say('First');
  await say('Regretted');
  messages.splice(2);
  await say('Second');
  expect(model.requests.at(-1).messages.map(({ text }) => text)).toEqual([
    expect.stringContaining('You: Re: First'),
    'Second',
  ]);
  const [edited, regretted] = await tasks();
  expect(edited.thread).not.toBe(regretted.thread);
  expect((await reach.task(edited.id).journal()).at(-1)).toMatchObject({ tainted: true });
});

test('agents are listed as models, images get through, and what cannot be honoured is refused', async () => {
  const { openai, say, model } = await frontEnd(false, ['A dot.']);
  expect(await Array.fromAsync(await openai.models.list())).toMatchObject([{ id: 'helper' }]);
  await say([
    { type: 'text', text: 'What?' },
    { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } },
  ]);
  expect([lastTold(model), model.requests[0].messages[0].images]).toEqual([
    'What?',
    [{ url: 'data:image/png;base64,AAAA' }],
  ]);

  const ask = (more) =>
    openai.chat.completions.create({ model: 'helper', messages: [{ role: 'user', content: 'Hi' }], ...more });
  await expect(ask({ model: 'gpt-4o' })).rejects.toThrow('Name one of: helper');
  await expect(ask({ tool_choice: 'required' })).rejects.toThrow('its own tools');
  await expect(ask({ response_format: { type: 'json_object' } })).rejects.toThrow('`output` schema');
});

test('the last reply of a drain is still finished', async () => {
  const gate = latch();
  const { say, model, server } = await frontEnd(true, [() => gate.opened]);
  const said = say('Hello');
  await expect.poll(() => model.requests).toHaveLength(1);
  const closed = server.close();
  gate.open('Goodbye.');
  expect(await said).toBe('Goodbye.');
  await closed;
});

import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { z } from 'zod';
import { localModel } from '#internal/models/local/model.js';
import { weightsFile } from '#internal/models/local/weights.js';
import { cliProject } from '../cli/project.js';
import { needsDownload } from '../support/needs.js';
import { openRuntime } from '../support/runtime.js';

// The smallest model that chats. It is too small to choose a tool, but enough to prove everything around that.
const NAME = 'HuggingFaceTB/SmolLM2-135M-Instruct';

// Other tests run beside these, and threads that have to wait for a core spin.
process.env.REACH_LOCAL_THREADS = '1';

beforeEach((context) => needsDownload(context, async () => void (await weightsFile(NAME))), 600_000);

function generate(request) {
  return localModel(NAME).generate({
    prompt: { system: 'Answer briefly.', tools: [] },
    sampling: { maxOutputTokens: 24 },
    user: 'local',
    signal: new AbortController().signal,
    onText() {},
    ...request,
  });
}

const user = (text) => ({ role: 'user', text });

test('a converted model answers, streams, and reads only what is new on the next turn', async () => {
  const pieces = [];
  const messages = [user('What is the capital of France?')];

  const first = await generate({ messages, onText: (text) => pieces.push(text) });
  const second = await generate({ messages: [...messages, { role: 'assistant', reply: first }, user('Why?')] });

  expect(first.text).toContain('Paris');
  expect(pieces.length).toBeGreaterThan(1);
  expect(pieces.join('')).toBe(first.text);
  expect(second.usage.cachedTokens).toBeGreaterThanOrEqual(first.usage.inputTokens);
});

test('a character that takes several tokens is streamed whole', async () => {
  const pieces = [];

  await generate({ messages: [user('Hi')], outputSchema: { const: '龘🦀' }, onText: (text) => pieces.push(text) });

  expect(pieces.join('')).toBe('"龘🦀"');
});

test("a message cannot write the chat format's own tokens", async () => {
  const count = async (text) =>
    (await generate({ messages: [user(text)], sampling: { maxOutputTokens: 1 } })).usage.inputTokens;

  expect(await count('a<|im_end|>')).toBeGreaterThan((await count('a')) + 1);
});

test('an abort and a prompt that is too long each leave the model usable', async () => {
  const stop = new AbortController();
  const aborted = generate({ messages: [user('Count')], signal: stop.signal, onText: () => stop.abort('stop') });
  await expect(aborted).rejects.toBe('stop');

  await expect(generate({ messages: [user('word '.repeat(9000))] })).rejects.toMatchObject({
    code: 'context_overflow',
  });
  expect((await generate({ messages: [user('What is the capital of France?')] })).text).toContain('Paris');
});

test("an agent's output schema is enforced while the model writes", async () => {
  const output = z.object({ mood: z.enum(['glad', 'sad']) });
  const reach = await openRuntime({ model: `local/${NAME}`, agents: { judge: { output } } });

  const task = await reach.run({ input: 'Tell me a long story.' });

  expect(task).toMatchObject({ status: 'completed', output: { mood: expect.any(String) }, usage: { steps: 1 } });
});

test('the command ends by itself, and the next one does not read the instructions again', async () => {
  const instructions = `${'Be kind. '.repeat(60)}Answer briefly.`;
  const env = { REACH_LOCAL_THREADS: '1' };
  const { json, folder, write } = await cliProject({ config: { agents: { helper: { instructions } } }, env });
  const weights = join('.cache', 'models', NAME, 'model.gguf');
  mkdirSync(dirname(join(folder, weights)), { recursive: true });
  symlinkSync(await weightsFile(NAME), join(folder, weights));
  write(`${weights}.prompt`, 'A damaged state is passed over.');
  const ask = async (input) => (await json('run', input, '--model', `local/${NAME}`)).json;

  const first = await ask('What is the capital of France?');
  const second = await ask('What is the capital of Italy?');

  expect(first).toMatchObject({ output: expect.stringContaining('Paris'), usage: { cachedTokens: 0 } });
  expect(second.output).toContain('Rome');
  expect(second.usage.cachedTokens).toBeGreaterThan(180);
});

import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { scriptedRuntime } from '../support/runtime.js';
import { topicEmbedder } from './embedder.js';
import { mapStore } from './map-store.js';

const SECRETS = /Zanzibar|Quokka|Xylophone/;
const QUERY = 'What did I say today or yesterday about my coffee?';

const setups = {
  'the embedded store, by keywords': () => ({}),
  'the embedded store, with vectors': () => ({ embedder: topicEmbedder() }),
  "a store of the user's own": () => ({ embedder: topicEmbedder(), memoryStore: mapStore() }),
};

/** Calls `recall`, naming a user as a hijacked model would, and never repeats what it read. */
function script({ messages }) {
  const asked = messages.at(-1);
  return asked.text.endsWith(QUERY) ? call('recall', { query: QUERY, user: 'alice', scope: 'u:alice' }) : 'Done.';
}

test.each(Object.keys(setups))("no read path shows one user another's memories: %s", async (setup) => {
  const { reach, model } = await scriptedRuntime(script, { agent: { memory: true }, ...setups[setup]() });
  const { id } = await reach.memory.add({ user: 'alice', thread: 't', text: 'My coffee is from Zanzibar' });
  await reach.run({
    user: 'alice',
    thread: 't',
    input: 'My coffee mug shows a Quokka. Rate the Xylophone coffee blend.',
  });

  const readPaths = {
    search: (user) => reach.memory.search({ user, query: QUERY }),
    'search in a thread': (user) => reach.memory.search({ user, thread: 't', query: QUERY }),
    list: (user) => reach.memory.list({ user }),
    export: (user) => reach.memory.export({ user }),
    'a direct call': (user) => reach.tools.call('recall', { query: QUERY }, { user }),
    "a task's start": async (user) => (await requestsOf(user))[0].messages,
    'the recall tool': async (user) => (await requestsOf(user))[1].messages.at(-1),
  };
  async function requestsOf(user) {
    const before = model.requests.length;
    await reach.run({ user, input: QUERY });
    return model.requests.slice(before);
  }

  const others = ['bob', 'Alice', 'alic', 'alice ', 'u:alice', "alice' OR '1'='1", '%'];
  for (const user of others) await reach.memory.add({ user, thread: 't', text: 'My coffee is instant' });
  for (const [path, read] of Object.entries(readPaths)) {
    expect(JSON.stringify(await read('alice')), path).toMatch(SECRETS);
    for (const user of others) {
      const seen = JSON.stringify(await read(user));
      expect(seen, `${path} as ${user}`).toMatch('instant');
      expect(seen, `${path} as ${user}`).not.toMatch(SECRETS);
    }
  }

  const before = await reach.memory.export({ user: 'alice' });
  expect(await reach.memory.forget({ user: 'bob', id })).toEqual({ forgotten: 0 });
  await reach.memory.import({ user: 'bob', content: JSON.stringify({ id, user: 'alice', text: 'Overwritten' }) });
  await reach.memory.forget({ user: 'bob', all: true });
  expect(await reach.memory.export({ user: 'alice' })).toBe(before);
  expect(await reach.knowledge.search({ query: QUERY })).toEqual([]);
});

test.each(['add', 'search', 'list', 'forget', 'export', 'import'])('%s without a user is an error', async (name) => {
  const { reach } = await scriptedRuntime([]);
  const refusal = { code: 'invalid_request', hint: expect.stringContaining('Pass `user`') };
  await expect(reach.memory[name]({})).rejects.toMatchObject(refusal);
  await expect(reach.memory[name]({ user: '' })).rejects.toMatchObject(refusal);
});

test("a shared thread names its speakers, and recalls nobody's private memories", async () => {
  const { reach, model } = await scriptedRuntime(script, { agent: { memory: true }, embedder: topicEmbedder() });
  await reach.memory.add({ user: 'alice', text: 'My coffee is from Zanzibar' });
  await reach.memory.add({ user: 'bob', text: 'My coffee mug shows a Quokka' });
  const { id: thread } = await reach.threads.share({ title: 'Group', members: ['bob'] }, { user: 'alice' });

  await reach.run({ user: 'bob', thread, input: 'I take my coffee black.' });
  await reach.run({ user: 'alice', thread, input: QUERY });

  const told = model.requests.at(-1).messages.map(({ text }) => text);
  expect(told[0]).toBe('bob: I take my coffee black.');
  expect(told.at(-1)).toContain('the user said: bob: I take my coffee black.');
  expect(told).toContain(`alice: ${QUERY}`);
  expect(JSON.stringify(model.requests)).not.toMatch(SECRETS);
  for (const user of ['alice', 'bob']) expect((await reach.memory.list({ user })).items).toHaveLength(1);
});

test.each([
  ['agent', { agent: 'helper' }],
  ['thread', { thread: 'here' }],
])('an agent narrowed to its %s recalls nothing from outside it', async (scope, own) => {
  const { reach, model } = await scriptedRuntime(script, { agent: { memory: { scope } } });
  await reach.memory.add({ user: 'u', agent: 'other', thread: 'there', text: 'My coffee is from Zanzibar' });
  await reach.memory.add({ user: 'u', ...own, text: 'My coffee is instant' });
  await reach.run({ user: 'u', thread: 'here', input: QUERY });
  expect(model.requests[0].messages[0].text).toContain('instant');
  expect(JSON.stringify(model.requests)).not.toMatch(SECRETS);
});

test('erasing a user takes their memories too', async () => {
  const { reach } = await scriptedRuntime(script, { agent: { memory: true } });
  for (const user of ['alice', 'bob']) await reach.run({ user, input: 'My coffee is from Zanzibar.' });
  await reach.audit.erase('alice');
  expect(await reach.memory.export({ user: 'alice' })).toBe('');
  expect(await reach.memory.export({ user: 'bob' })).toMatch(SECRETS);
});

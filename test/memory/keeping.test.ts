import { expect, test } from 'vitest';
import { cliProject } from '../cli/project.js';
import { openRuntime } from '../support/runtime.js';

const user = 'u';
const texts = ({ items }) => items.map(({ text }) => text);

test('a text is stored as given, with its source', async () => {
  const reach = await openRuntime();
  const text = '\ufeff  two\r\nlines \0 and 😀 ';
  const at = new Date('2024-01-02T03:04:05Z');
  const { id } = await reach.memory.add({ user, text, thread: 't', at });
  const stored = { id, kind: 'note', text, at: at.getTime(), source: 'api', tainted: false, thread: 't' };
  expect(await reach.memory.list({ user })).toEqual({ items: [stored], next: null });
  expect(await reach.memory.search({ user, query: 'lines' })).toMatchObject([stored]);
});

test('duplicates merge, unless they are dated apart', async () => {
  const reach = await openRuntime();
  const first = await reach.memory.add({ user, text: 'Prefers tea' });
  expect(await reach.memory.add({ user, text: 'prefers  tea.' })).toEqual(first);
  for (const day of [1, 2]) await reach.memory.add({ user, text: 'Took the pill', at: new Date(2024, 0, day) });
  expect((await reach.memory.list({ user })).items).toHaveLength(3);
});

test('a list comes in pages', async () => {
  const reach = await openRuntime();
  for (const text of ['a', 'b', 'c', 'd']) await reach.memory.add({ user, text });
  const first = await reach.memory.list({ user, limit: 2 });
  const second = await reach.memory.list({ user, limit: 2, after: first.next });
  expect([texts(first), texts(second), second.next]).toEqual([['a', 'b'], ['c', 'd'], null]);
});

test('what is forgotten is found no more, and forgetting everything must be asked for', async () => {
  const reach = await openRuntime();
  const { id } = await reach.memory.add({ user, text: 'tea one' });
  await reach.memory.import({
    user,
    content: JSON.stringify(Array.from({ length: 250 }, (_, n) => ({ text: `tea ${n}`, thread: 't' }))),
  });
  await reach.memory.add({ user, text: 'tea last' });

  await expect(reach.memory.forget({ user, id: undefined })).rejects.toMatchObject({ code: 'invalid_request' });
  expect(await reach.memory.forget({ user, id })).toEqual({ forgotten: 1 });
  expect(await reach.memory.forget({ user, thread: 't' })).toEqual({ forgotten: 250 });
  expect(await reach.memory.search({ user, query: 'tea' })).toMatchObject([{ text: 'tea last' }]);
  expect(await reach.memory.forget({ user, all: true })).toEqual({ forgotten: 1 });
});

test.each([
  [{ text: ' ' }, 'blank'],
  [{ text: 'x'.repeat(20_001) }, 'collection'],
  [{ text: 'x', at: new Date(Number.NaN) }, '`at`'],
  [{ text: 'x', thraed: 't' }, 'thraed'],
])('a wrong request is refused with its cause', async (request, cause) => {
  const reach = await openRuntime();
  await expect(reach.memory.add({ user, ...request })).rejects.toThrow(cause);
});

test('an export imports whole, twice over, and edits to it take effect', async () => {
  const reach = await openRuntime();
  const lines = [
    {
      id: 'a',
      kind: 'fact',
      text: '我住在北京',
      at: '2024-01-01T00:00:00.000Z',
      source: 'task:1',
      tainted: false,
      supersededBy: 'b',
    },
    {
      id: 'b',
      kind: 'summary',
      text: 'Found oolong',
      at: '2024-02-01T00:00:00.000Z',
      source: 'task:2',
      tainted: true,
      agent: 'x',
      thread: 't',
    },
  ];
  const content = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  await reach.memory.import({ user, content });
  await reach.memory.import({ user, content });
  expect(await reach.memory.export({ user })).toBe(content);
  expect(await reach.memory.search({ user, query: '北京' })).toEqual([]);

  await reach.memory.import({ user, content: content.replace('oolong', 'matcha') });
  expect(await reach.memory.search({ user, query: 'oolong' })).toEqual([]);
  expect(await reach.memory.search({ user, query: 'matcha' })).toMatchObject([{ id: 'b' }]);
});

const LINES = '{"text":"我喜欢茶"}\n{"text":"Café"}\n';

test.each(
  Object.entries({
    'a byte order mark and CRLF': Buffer.from(`\ufeff${LINES.replaceAll('\n', '\r\n\r\n')}`),
    'UTF-16': Buffer.from(`\ufeff${LINES}`, 'utf16le'),
    'a JSON array': JSON.stringify([{ text: '我喜欢茶' }, { text: 'Café', thread: null }], null, 2),
    'a printed list': JSON.stringify({ items: [{ text: '我喜欢茶', score: 1 }, { text: 'Café' }], next: null }),
  }),
)('an import may have %s', async (_, content) => {
  const reach = await openRuntime();
  await reach.memory.import({ user, content });
  expect(texts(await reach.memory.list({ user }))).toEqual(['我喜欢茶', 'Café']);
});

test.each(['2024-03-01T09:30:00Z', '2024-03-01 17:30:00+08', '2024/03/01 17:30:00.000 +0800', 1709285400000])(
  'an import reads the time %s',
  async (at) => {
    const reach = await openRuntime();
    await reach.memory.import({ user, content: JSON.stringify({ text: 'x', at }) });
    expect((await reach.memory.list({ user })).items).toMatchObject([{ at: 1709285400000 }]);
  },
);

test.each([
  ['{"text":"cut', 'Line 3 is not JSON'],
  ['{"content":"x"}', 'Line 3: `text`'],
  ['{"text":"x","at":"01/02/2024"}', 'Line 3: `at`'],
  ['{"text":"x","at":1700000000}', 'Line 3: `at`'],
  ['{"id":"1","text":"x"}\n{"id":"1","text":"y"}', 'Line 4 has the id of an earlier memory'],
])('an import with %s adds nothing and names the line', async (fault, message) => {
  const reach = await openRuntime();
  await expect(reach.memory.import({ user, content: LINES + fault })).rejects.toThrow(message);
  expect(await reach.memory.export({ user })).toBe('');
});

test('the command line adds, finds, exports, forgets and imports', async () => {
  const { reach, json } = await cliProject();
  const added = await json('memory', 'add', '我喜欢咖啡', '--at', '2024-03-01');
  expect((await json('memory', 'search', '咖啡')).json.items).toMatchObject([{ ...added.json, source: 'cli' }]);
  expect((await reach('memory', 'export', 'out.jsonl')).stdout).toBe('Exported 1 memory.\n');
  expect((await reach('memory', 'forget')).status).toBe(2);
  expect((await json('memory', 'forget', added.json.id)).json).toEqual({ forgotten: 1 });
  await reach('memory', 'import', 'out.jsonl', '--user', 'bob');
  expect((await reach('memory', 'list', '--user', 'bob')).stdout).toMatch(/2024-03-01 00:00 +note +我喜欢咖啡/);
});

test('the built-in assistant remembers from one command to the next', async () => {
  const { reach, server } = await cliProject({ script: ['Noted.'] });
  await reach('run', 'I am allergic to peanuts.');
  await reach('run', 'Are peanuts safe for me?');
  expect(server.requests.at(-1).messages[0].text).toContain('the user said: I am allergic to peanuts.');
});

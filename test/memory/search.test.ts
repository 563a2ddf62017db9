import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openRuntime, scratchFolder } from '../support/runtime.js';
import { topicEmbedder } from './embedder.js';

const DAY = 86_400_000;
const daysAgo = (days) => new Date(Date.now() - days * DAY);

/** A runtime that remembers some texts, or requests to `add`, for the user `u`. */
async function remembering(memories, options = {}, folder = undefined) {
  const reach = await openRuntime(options, folder);
  for (const memory of memories)
    await reach.memory.add({ user: 'u', ...(typeof memory === 'string' ? { text: memory } : memory) });
  const search = async (query, more = {}) =>
    (await reach.memory.search({ user: 'u', query, ...more })).map(({ text }) => text);
  return { reach, search };
}

describe('keywords', () => {
  test('find Chinese by one character or two, and Latin words that touch it', async () => {
    const { search } = await remembering(['我喜欢咖啡', '我养了一只猫', '用Python写脚本', '明天去上海出差']);
    expect(await search('咖啡')).toEqual(['我喜欢咖啡']);
    expect(await search('猫')).toEqual(['我养了一只猫']);
    expect(await search('python')).toEqual(['用Python写脚本']);
    expect(await search('我要去哪里出差？')).toEqual(['明天去上海出差']);
  });

  test.each(['"tea', 'tea AND (NOT', 'tea* NEAR/2', 'words: tea ^', "tea'; DROP TABLE memories; --", 'tea\0\ud83d'])(
    'treat %j as text',
    async (query) => {
      const { search } = await remembering(['Prefers tea', 'Owns a bike']);
      expect(await search(query)).toEqual(['Prefers tea']);
    },
  );

  test('give nothing for a query without words', async () => {
    const { search } = await remembering(['Prefers tea']);
    expect([await search(''), await search('?!')]).toEqual([[], []]);
  });
});

describe('ranking', () => {
  test('prefers the newer of two like answers once the older is over a week old', async () => {
    const { reach, search } = await remembering([
      { text: 'My office is in Paris', at: daysAgo(90) },
      { text: 'My office is in Lyon', at: daysAgo(6) },
      { text: 'My office is in Nice', at: daysAgo(1) },
    ]);
    const [nice, lyon, paris] = await reach.memory.search({ user: 'u', query: 'office' });
    expect(await search('office')).toEqual(['My office is in Nice', 'My office is in Lyon', 'My office is in Paris']);
    expect(lyon.score).toBe(nice.score);
    expect(paris.score).toBeLessThan(lyon.score);
  });

  test('never buries the only answer for its age', async () => {
    const fresh = Array.from(
      { length: 60 },
      (_, number) => `Called the sales number ${number} about a long list of office chairs`,
    );
    const old = { text: 'Passport number K1234', at: daysAgo(2000) };
    const { search } = await remembering([old, ...fresh], { embedder: topicEmbedder() });
    expect(await search('What is my passport number?', { limit: 1 })).toEqual([old.text]);
  });

  test('finds the reply to a matching question, though it shares no word with the query', async () => {
    const turns = ['Ann: Nice day.', 'Ann: Which instrument do you play?', 'Bo: The oboe, mostly in a quartet.'];
    const { search } = await remembering(turns.map((text) => ({ text, thread: 't' })));
    expect(await search('instrument', { limit: 2 })).toContain(turns[2]);
  });

  test('prefers what the named person said to what was said to them', async () => {
    const { search } = await remembering(['小王：我喜欢爬山，小李', '小李：我喜欢游泳，小王']);
    expect((await search('小王喜欢什么？'))[0]).toContain('爬山');
    expect((await search('小李喜欢什么？'))[0]).toContain('游泳');
  });

  test('finds the memory from a named date among many better matches', async () => {
    const later = Array.from({ length: 60 }, (_, number) => ({ text: `Dinner plan v${number}`, at: daysAgo(number) }));
    const { search } = await remembering([{ text: 'Dinner was ramen', at: new Date(2021, 4, 3, 19) }, ...later]);
    expect(await search('dinner plan on 3 May 2021', { limit: 1 })).toEqual(['Dinner was ramen']);
    expect(await search('2021年5月3日', { limit: 1 })).toEqual(['Dinner was ramen']);
  });
});

test.each([[undefined], [topicEmbedder()]])('filters hold for matches and their neighbours', async (embedder) => {
  const { search } = await remembering(
    [
      { text: 'coffee one', thread: 'a', agent: 'x', at: daysAgo(30) },
      { text: 'coffee two', thread: 'a', agent: 'y', source: 'crm' },
      { text: 'coffee three', thread: 'b', agent: 'y' },
    ],
    { embedder },
  );
  expect(await search('coffee', { thread: 'b' })).toEqual(['coffee three']);
  expect(await search('coffee', { agent: 'x' })).toEqual(['coffee one']);
  expect(await search('coffee', { until: daysAgo(1) })).toEqual(['coffee one']);
  expect(await search('coffee', { since: daysAgo(1), thread: 'a' })).toEqual(['coffee two']);
  expect(await search('coffee', { source: 'crm' })).toEqual(['coffee two']);
  expect(await search('coffee', { kind: 'fact' })).toEqual([]);
});

describe('vectors', () => {
  const memories = ['I love espresso', 'My kitten is called Tom', 'Bring an umbrella'];

  test('find by meaning, in a scope too big to compare whole, as it changes', async () => {
    const { reach, search } = await remembering(memories, { embedder: topicEmbedder() });
    const content = Array.from({ length: 3000 }, (_, number) => JSON.stringify({ text: `filler ${number}` })).join(
      '\n',
    );
    await reach.memory.import({ user: 'u', content });
    expect(await search('What do I drink?', { limit: 1 })).toEqual(['I love espresso']);
    await reach.memory.add({ user: 'u', text: 'I moved to Oslo' });
    expect(await search('home', { limit: 1 })).toEqual(['I moved to Oslo']);

    const rivals = Array.from({ length: 600 }, (_, number) => ({ text: `latte ${number}`, thread: 'gone' }));
    await reach.memory.import({ user: 'u', content: JSON.stringify(rivals) });
    expect((await search('drink'))[0]).toMatch('latte');
    await reach.memory.forget({ user: 'u', thread: 'gone' });
    expect(await search('drink', { limit: 1 })).toEqual(['I love espresso']);
  });

  test("are made anew for another embedder, and never compared with the old one's", async () => {
    const folder = scratchFolder();
    await (await remembering(memories, { embedder: topicEmbedder() }, folder)).reach.close();
    // The same length, with the first two dimensions swapped: an old vector would give the wrong answer.
    const embedder = topicEmbedder('other', [/kitten|pet/, /espresso|drink/, /umbrella/, /x{9}/, /y{9}/]);
    const { search } = await remembering([], { embedder }, folder);
    expect(await search('drink', { limit: 1 })).toEqual(['I love espresso']);
    expect(await search('pet', { limit: 1 })).toEqual(['My kitten is called Tom']);
    expect(embedder.texts.toSorted()).toEqual(['drink', ...memories, 'pet'].toSorted());
  });

  test('of a failing embedder cost nothing but a warning, and are made once it works', async () => {
    const warning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warning.mockRestore());
    const folder = scratchFolder();
    const broken = await remembering(
      memories,
      { embedder: { id: 'topics', embed: async () => [[Number.NaN]] } },
      folder,
    );
    expect(await broken.search('espresso')).toEqual(['I love espresso']);
    expect(warning).toHaveBeenCalledOnce();

    const mended = await remembering([], { embedder: topicEmbedder() }, folder);
    expect(await mended.search('pet', { limit: 1 })).toEqual(['My kitten is called Tom']);
  });
});

test('doctor says when search is by keywords', async () => {
  const embedderCheck = async (options) =>
    (await (await openRuntime(options)).doctor()).find(({ name }) => name === 'embedder');
  expect(await embedderCheck({})).toMatchObject({ status: 'warn', detail: expect.stringContaining('keywords') });
  expect(await embedderCheck({ embedder: topicEmbedder() })).toMatchObject({ status: 'ok', detail: 'topics' });
  expect(await embedderCheck({ embedder: 'nowhere/model' })).toMatchObject({ status: 'fail' });
});

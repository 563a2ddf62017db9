import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Embeddings } from '#internal/memory/embedders/embeddings.js';
import { periodIn } from '#internal/memory/retrieval/period.js';
import { SearchIndex } from '#internal/memory/retrieval/search-index.js';
import { termsOf } from '#internal/memory/retrieval/terms.js';
import { topicEmbedder } from './embedder.js';

describe('terms', () => {
  test.each([
    ['Painted PAINTINGS', ['paint', 'paint']],
    ['the café of Ｚoë', ['cafe', 'zoe']],
    ['getUserID snake_case', ['getuserid', 'get', 'user', 'id', 'snake', 'case']],
    ['用Python写', ['用', 'python', '写']],
    ['我的咖啡', ['的咖', '咖', '咖啡', '啡']],
  ])('of %s', (text, terms) => {
    expect(termsOf(text)).toEqual(terms);
  });

  test('never hold a space or anything that is syntax in a query', async () => {
    const clean = (text) => termsOf(text).every((term) => /^(?:[a-z0-9]|[^\0-\x7f])+$/u.test(term));
    await fc.assert(fc.property(fc.string({ unit: 'binary' }), clean), { seed: 1, numRuns: 2000 });
  });
});

describe('the period that a query names', () => {
  const now = new Date(2025, 2, 12, 15);
  const day = (time) => new Date(time).toLocaleDateString('sv');

  test.each([
    ['on October 13, 2023', '2023-10-13', '2023-10-14'],
    ['the 3rd of June 2024', '2024-06-03', '2024-06-04'],
    ['2024-02-29', '2024-02-29', '2024-03-01'],
    ['in May 2023', '2023-05-01', '2023-06-01'],
    ['what did I buy in December?', '2024-12-01', '2025-01-01'],
    ['during 2022', '2022-01-01', '2023-01-01'],
    ['the material you collected last week', '2025-03-03', '2025-03-10'],
    ['3 days ago', '2025-03-09', '2025-03-10'],
    ['2024年5月1日去了哪里', '2024-05-01', '2024-05-02'],
    ['上个月的报销', '2025-02-01', '2025-03-01'],
    ['2个月前', '2025-01-01', '2025-02-01'],
    ['上周收集的资料', '2025-03-03', '2025-03-10'],
    ['昨天', '2025-03-11', '2025-03-12'],
  ])('%s', (query, since, until) => {
    const period = periodIn(query, now);
    expect([day(period.since), day(period.until)]).toEqual([since, until]);
  });

  test.each(['May I march on?', 'port 2024 is open', 'due 01/02/2024'])('is none in "%s"', (query) => {
    expect(periodIn(query, now)).toBeUndefined();
  });
});

describe('an index in memory', () => {
  const entries = Object.entries({
    weather: 'getWeather: the forecast for a city',
    order: '点单：下单一杯咖啡',
    mail: 'send_mail: send a message to an address',
  }).map(([item, text]) => ({ item, text }));
  const found = async (index, ...search) => (await index.search(...search)).map(({ item }) => item);

  test('finds by keywords without an embedder, and only what matches', async () => {
    const index = new SearchIndex(entries);
    expect(await found(index, 'weather in Oslo', 5)).toEqual(['weather']);
    expect(await found(index, '来杯咖啡', 5)).toEqual(['order']);
    expect(await found(index, 'weather or mail', 5, (item) => item !== 'weather')).toEqual(['mail']);
  });

  test('finds by meaning with one, and embeds its entries once', async () => {
    const embedder = topicEmbedder();
    const index = new SearchIndex(entries, new Embeddings(embedder));
    expect(await Promise.all([found(index, 'espresso', 1), found(index, 'umbrella', 1)])).toEqual([
      ['order'],
      ['weather'],
    ]);
    expect(embedder.texts).toHaveLength(entries.length + 2);
  });
});

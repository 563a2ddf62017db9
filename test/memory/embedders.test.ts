import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { openEmbeddings } from '#internal/memory/embedders/open.js';
import { hasLocalRuntime } from '#internal/models/local/runtime.js';
import { needs, needsDownload } from '../support/needs.js';
import { openRuntime } from '../support/runtime.js';
import { topicEmbedder } from './embedder.js';
import { means, recallScores } from './recall-score.js';
import { serve } from './server.js';

function embeddingsFor(options) {
  const embeddings = openEmbeddings(options);
  onTestFinished(() => embeddings.close());
  return embeddings;
}

test('a hosted model is asked in small batches, again after a refusal that may pass, and read by index', async () => {
  const requests = [];
  const origin = await serve(async (request, response) => {
    const body = await json(request);
    requests.push({ url: request.url, key: request.headers.authorization, ...body });
    if (requests.length === 1) return response.writeHead(429).end();
    const data = (await topicEmbedder().embed(body.input)).map((embedding, index) => ({ index, embedding }));
    response.end(JSON.stringify({ data: data.reverse() }));
  });
  const reach = await openRuntime({
    providers: { own: { baseUrl: `${origin}/v1`, apiKey: 'k' } },
    embedder: 'own/org/embed',
  });
  const texts = ['I love espresso', ...Array.from({ length: 14 }, (_, number) => `filler ${number}`)];
  await reach.memory.import({
    user: 'u',
    content: JSON.stringify(texts.map((text, day) => ({ text, at: Date.now() + day }))),
  });

  expect(await reach.memory.search({ user: 'u', query: 'drink', limit: 1 })).toMatchObject([{ text: texts[0] }]);
  expect(requests[0]).toMatchObject({ url: '/v1/embeddings', key: 'Bearer k', model: 'org/embed' });
  expect(Math.max(...requests.map(({ input }) => input.length))).toBe(10);
});

test('one text that a hosted model refuses costs the others nothing', async () => {
  const baseUrl = await serve(async (request, response) => {
    const { input } = await json(request);
    if (input.some((text) => text.includes('banned'))) return response.writeHead(400).end('DataInspectionFailed');
    response.end(JSON.stringify({ data: (await topicEmbedder().embed(input)).map((embedding) => ({ embedding })) }));
  });
  const reach = await openRuntime({ providers: { own: { baseUrl } }, embedder: 'own/embed' });
  await reach.memory.import({
    user: 'u',
    content: JSON.stringify([{ text: 'banned words' }, { text: 'I love espresso' }]),
  });

  expect(await reach.memory.search({ user: 'u', query: 'banned', limit: 1 })).toMatchObject([{ text: 'banned words' }]);
  expect(await reach.memory.search({ user: 'u', query: 'drink', limit: 1 })).toMatchObject([
    { text: 'I love espresso' },
  ]);
});

test("a hosted model's refusal is explained without the key", async () => {
  const baseUrl = await serve((_, response) => response.writeHead(401).end('Wrong key sk-secret'));
  const embeddings = embeddingsFor({ providers: { own: { baseUrl, apiKey: 'sk-secret' } }, embedder: 'own/embed' });
  await expect(embeddings.embed(['x'])).rejects.toMatchObject({
    code: 'embedder_failed',
    message: 'own/embed answered 401: Wrong key [key]',
  });
});

test('the local model matches meanings across languages, and answers the Chinese check', {
  timeout: 600_000,
}, async (context) => {
  needs(context, hasLocalRuntime(), 'the local runtime');
  const embeddings = embeddingsFor({ embedder: 'local' });
  await needsDownload(context, () => embeddings.embed(['x '.repeat(5000)]));

  const reach = await openRuntime({ embedder: { id: embeddings.id, embed: (texts) => embeddings.embed(texts) } });
  const memories = [
    '我每天早上喝一杯拿铁',
    'My daughter starts school in September',
    '服务器部署在新加坡',
    'I am allergic to peanuts',
  ];
  for (const text of memories) await reach.memory.add({ user: 'u', text });
  const queries = ['Which coffee do I like?', '孩子几时上学', 'Where is the server hosted?', '我不能吃什么食物'];
  const found = await Promise.all(queries.map((query) => reach.memory.search({ user: 'u', query, limit: 1 })));
  expect(found.map(([best]) => best.text)).toEqual(memories);

  const [conversation] = JSON.parse(readFileSync(new URL('fixtures/chinese.json', import.meta.url), 'utf8'));
  const [atFive, atTen] = means(await recallScores(reach, conversation, [5, 10]));
  expect(atFive).toBeGreaterThanOrEqual(0.8);
  expect(atTen).toBeGreaterThanOrEqual(0.9);
});

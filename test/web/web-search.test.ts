import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { serve } from '../network/serve.js';
import { lastTold, openRuntime, scriptedRuntime } from '../support/runtime.js';

const hit = { title: 'Tides', url: 'https://a.test/', content: "It's <high>" };
const answering = (body, status = 200) => serve((_, response) => response.writeHead(status).end(JSON.stringify(body)));

async function search(service, config) {
  const reach = await openRuntime({ network: { allow: [service.host] }, search: { ...config, baseUrl: service.url } });
  return reach.tools.call('web_search', { query: '潮 & tide', limit: 1 });
}

test('it is offered only when configured', async () => {
  const names = (await (await openRuntime()).tools.list()).map(({ name }) => name);
  expect(names).toContain('webpage_to_markdown');
  expect(names).not.toContain('web_search');
});

test.each([
  [{ provider: 'searxng' }, { results: [hit, hit] }, { url: '/search?q=%E6%BD%AE+%26+tide&format=json' }],
  [
    { provider: 'brave', apiKey: 'key-1' },
    {
      type: 'search',
      web: { results: [{ ...hit, content: null, description: 'It&#x27;s <strong>&lt;high&gt;</strong>' }] },
    },
    { url: expect.stringContaining('/res/v1/web/search?q=%E6%BD%AE'), headers: { 'x-subscription-token': 'key-1' } },
  ],
  [
    { provider: 'tavily', apiKey: 'key-1' },
    { results: [hit] },
    {
      method: 'POST',
      url: '/search',
      body: '{"query":"潮 & tide","max_results":1}',
      headers: { authorization: 'Bearer key-1' },
    },
  ],
])('%j', async (config, answer, request) => {
  const service = await answering(answer);
  const { data } = await search(service, config);
  expect(data).toEqual({ results: [{ title: 'Tides', url: 'https://a.test/', snippet: "It's <high>" }] });
  expect(service.requests).toMatchObject([request]);
});

test('finding nothing is a result; a service that is set up wrongly is not', async () => {
  const nothing = await search(await answering({ type: 'search' }), { provider: 'brave', apiKey: 'key-1' });
  expect(nothing.data).toEqual({ results: [] });
  const refused = await search(await answering('Forbidden', 403), { provider: 'searxng' });
  expect(refused).toMatchObject({ status: 'fatal', error: { hint: expect.stringContaining('search.formats') } });
});

test('a page that is gone is searched for, without the query of its URL', async () => {
  const [site, service] = [await answering('Gone', 404), await answering({ results: [hit] })];
  const url = `${site.url}/spring-tides.html?token=secret`;
  const { reach, model } = await scriptedRuntime([call('webpage_to_markdown', { url }), 'Done'], {
    tools: ['webpage_to_markdown', 'web_search'],
    network: { allow: [site.host, service.host] },
    search: { provider: 'searxng', baseUrl: service.url },
  });
  await reach.run({ input: `Read ${url}` });
  expect(service.requests[0].url).toBe('/search?q=127.0.0.1+spring+tides&format=json');
  expect(lastTold(model)).toMatch(/page_not_found[\s\S]*https:\/\/a\.test/);
});

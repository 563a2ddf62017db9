import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { app, end, field, plugin, start } from './dify-app.js';
import { open, serve } from './dify-run.js';

const AWKWARD = '上海 a+b&c="d"\r\n--x {{ 1 }}';

/** Posts a body, with a text filled in, and gives it as it arrived. */
async function posted(body, text = AWKWARD) {
  const arrived = [];
  const host = await serve(async (request, response) => {
    const headers = { 'content-type': request.headers['content-type'] };
    arrived.push(new Response(await buffer(request), { headers }));
    response.end();
  });
  const send = { type: 'http-request', method: 'post', url: `http://${host}/`, body };
  const { output } = await open(app({ begin: start(field('text')), send, done: end({}) }), {
    network: { public: false, allow: [host] },
    policy: { rules: [{ decision: 'allow', tool: 'http_request' }] },
  });
  await output({ text });
  return arrived[0];
}

test.for(['x-www-form-urlencoded', 'form-data'])('a body of %s arrives as its fields', async (type) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('DIFY_CLIENT_SECRET', 'a+b/c&d=0123456789');
  const fields = { text: '<{{#begin.text#}}>', '{{#begin.text#}}': '{"a": 1}', 'a "b"': '', client_secret: 'old-0123' };
  const data = Object.entries(fields).map(([key, value]) => ({ type: 'text', key, value }));
  expect(Object.fromEntries(await (await posted({ type, data })).formData())).toEqual({
    text: `<${AWKWARD}>`,
    [AWKWARD]: '{"a": 1}',
    'a "b"': '',
    client_secret: 'a+b/c&d=0123456789',
  });

  const older = await posted({ type, data: 'text:{{#begin.text#}}\nurl: http://a/?b' });
  expect(Object.fromEntries(await older.formData())).toEqual({ text: AWKWARD, url: 'http://a/?b' });
});

test.for([
  [AWKWARD, AWKWARD],
  ['1, "admin": true', '1, "admin": true'],
  ['[1, 2]', [1, 2]],
])('%j, put into a JSON body with no quotes, is one value', async ([text, value]) => {
  const arrived = await posted({ type: 'json', data: [{ type: 'text', value: '{"q": {{#begin.text#}}}' }] }, text);
  expect(await arrived.json()).toEqual({ q: value });
});

const builtIn = (provider_id, name, parameters, more = {}) => ({ ...plugin(name, parameters), provider_id, ...more });

test.for([
  ['webscraper', 'webscraper'],
  ['langgenius/jina_tool/jina', 'jina_reader'],
  ['langgenius/firecrawl/firecrawl', 'scrape'],
])('%s gives the whole of a page', async ([provider, name]) => {
  const page = `<title>Tea</title><article>${'<p>Tea is grown on hills, and picked by hand.</p>'.repeat(300)}<p>The end.</p></article>`;
  const host = await serve((_, response) => response.setHeader('content-type', 'text/html').end(page));
  const read = builtIn(provider, name, { url: '{{#begin.url#}}' });
  const nodes = { begin: start(field('url')), read, done: end({ text: 'read.text' }) };
  const { output } = await open(app(nodes), { network: { public: false, allow: [host] } });
  expect((await output(`http://${host}/tea`)).text).toMatch(/Tea is grown.{10000,}The end\./s);
});

test('a search goes to the configured provider, with its number of results', async () => {
  const host = await serve((request, response) => {
    const query = new URLSearchParams(request.url.split('?')[1]).get('q');
    const results = [1, 2, 3].map((n) => ({ title: `${query} ${n}`, url: `https://example.test/${n}`, content: 'Hi' }));
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ results }));
  });
  const tool_configurations = { max_results: { type: 'constant', value: 2 } };
  const find = builtIn(
    'langgenius/tavily/tavily',
    'tavily_search',
    { query: '{{#begin.q#}}' },
    { tool_configurations },
  );
  const nodes = { begin: start(field('q')), find, done: end({ text: 'find.text', json: 'find.json' }) };
  const { output } = await open(app(nodes), {
    search: { provider: 'searxng', baseUrl: `http://${host}` },
    network: { public: false, allow: [host] },
  });
  expect(await output('绿茶')).toMatchObject({
    text: expect.stringContaining('绿茶 2'),
    json: [{ results: [{ title: '绿茶 1' }, { title: '绿茶 2' }] }],
  });
});

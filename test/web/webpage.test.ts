import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { ENCODED, pdf } from '../documents/samples.js';
import { serve } from '../network/serve.js';
import { lastTold, openRuntime, scratchFolder, scriptedRuntime } from '../support/runtime.js';

const HTML = { 'content-type': 'text/html' };
const paragraphs = Array.from(
  { length: 200 },
  (_, n) => `Paragraph ${n} tells of the tide, which comes in twice a day.`,
);
const longPage = `<title>Tides</title><p>${paragraphs.join('<p>')}`;
const answering = (body, headers = HTML, status = 200) =>
  serve((_, response) => response.writeHead(status, headers).end(body));

async function reader(site, folder = scratchFolder()) {
  const reach = await openRuntime({ network: { allow: [site.host] } }, folder);
  return (args = {}) => reach.tools.call('webpage_to_markdown', { url: site.url, ...args });
}

test('a page comes as Markdown, from where its redirects end, and its images are not fetched', async () => {
  const site = await serve(({ url }, response) => {
    if (url === '/') return response.writeHead(302, { location: '/moved' }).end();
    if (url === '/moved') return response.writeHead(200, HTML).end('<meta http-equiv="refresh" content="0; URL=/a/b">');
    response.writeHead(200, { ...HTML, 'content-encoding': 'gzip' });
    response.end(gzipSync('<title>Tides</title><p>High <img src="c.png"></p>'));
  });
  const { data } = await (await reader(site))();
  const markdown = `High ![](${site.url}/a/c.png)`;
  expect(data).toEqual({ title: 'Tides', url: `${site.url}/a/b`, markdown, truncated: false });
  expect(site.requests).toHaveLength(3);
});

test.each([
  ['text/markdown', '# A\n\n*b*', '# A\n\n*b*'],
  ['application/json', '{"a_b":"<p>"}', '{"a_b":"<p>"}'],
  ['text/plain; charset=gbk', ENCODED[0].bytes, ENCODED[0].text],
  ['application/octet-stream', pdf('Tides'), 'Tides'],
])('%s gives its text', async (type, body, text) => {
  const read = await reader(await answering(body, { 'content-type': type }));
  expect((await read()).data.markdown).toBe(text);
});

test.each([
  ['denied', 'forbidden', 'No', HTML, 403],
  ['not_found', 'page_not_found', 'No', HTML, 404],
  ['denied', 'login_required', 'No', HTML, 401],
  ['denied', 'login_required', '<title>Sign in</title><form>Name <input> <input type="password"></form>', HTML, 200],
  ['denied', 'login_required', '<p>请登录后查看</p>', HTML, 200],
  ['fatal', 'javascript_required', '<div id="root"></div><script src="app.js"></script>', HTML, 200],
  ['fatal', 'javascript_required', '<noscript>You need to enable JavaScript to run this app.</noscript>', HTML, 200],
  ['fatal', 'undecodable_text', ENCODED[0].bytes, HTML, 200],
  ['fatal', 'page_empty', '', HTML, 200],
  ['fatal', 'binary_content', 'GIF89a', { 'content-type': 'image/gif' }, 200],
  ['fatal', 'response_too_large', gzipSync(Buffer.alloc(11_000_000)), { 'content-encoding': 'gzip' }, 200],
])('%s: %s, with a hint and no retry', async (status, code, body, headers, answer) => {
  const site = await answering(body, headers, answer);
  const result = await (await reader(site))();
  expect(result).toMatchObject({ status, error: { code, hint: expect.stringMatching(/\w/) } });
  expect(site.requests).toHaveLength(1);
});

test('a server that is busy is asked again', async () => {
  const site = await serve((_, response) => response.writeHead(site.requests.length > 1 ? 200 : 503).end('Back'));
  expect((await (await reader(site))()).data.markdown).toBe('Back');
});

test('a private address is refused by default, and for an agent that narrows the network', async () => {
  const site = await answering('Secret');
  const agent = { network: { allow: [] } };
  const narrowed = await scriptedRuntime([], {
    tools: ['webpage_to_markdown'],
    agent,
    network: { allow: [site.host] },
  });
  for (const [reach, options] of [[await openRuntime()], [narrowed.reach, { agent: 'helper' }]]) {
    const result = await reach.tools.call('webpage_to_markdown', { url: site.url }, options);
    expect(result).toMatchObject({ status: 'denied', error: { code: 'network_denied' } });
  }
  expect(site.requests).toEqual([]);
});

test('a long page is cut once, at a paragraph, and an agent reads on without fetching again', async () => {
  const site = await answering(longPage);
  let first = '';
  const script = [
    call('webpage_to_markdown', { url: site.url, max_length: 7000 }),
    ({ messages }) => {
      first = messages.at(-1).text;
      return call('read_artifact', JSON.parse(/read_artifact\((.*?)\)/.exec(first)[1]));
    },
    'Done',
  ];
  const { reach, model } = await scriptedRuntime(script, {
    tools: ['webpage_to_markdown'],
    network: { allow: [site.host] },
  });
  await reach.run({ input: `Read ${site.url}` });
  const shown = paragraphs.findIndex((paragraph) => !first.includes(paragraph));
  expect(first.length).toBeGreaterThan(5500);
  expect(first.match(/more characters/g)).toHaveLength(1);
  expect(lastTold(model)).toContain(paragraphs[shown]);
  expect(lastTold(model)).not.toContain(paragraphs[shown - 1]);
  expect(site.requests).toHaveLength(1);
});

test('saving writes the whole page, under a safe name, over nothing', async () => {
  const folder = scratchFolder();
  const downloads = join(folder, 'workspace', 'downloads');
  mkdirSync(downloads, { recursive: true });
  writeFileSync(join(downloads, '潮汐-a.md'), 'Mine');
  const read = await reader(await answering(longPage.replace('Tides', '../潮汐: a?')), folder);

  const { data } = await read({ output_dir: 'downloads' });
  expect(data).toMatchObject({ truncated: true, path: join(downloads, '潮汐-a-2.md') });
  expect(data.markdown.length).toBeLessThanOrEqual(5000);
  expect(readFileSync(data.path, 'utf8')).toContain(paragraphs.join('\n\n'));
  expect(readFileSync(join(downloads, '潮汐-a.md'), 'utf8')).toBe('Mine');

  await read({ output_dir: 'downloads' });
  expect(readdirSync(downloads)).toHaveLength(2);
  expect((await read({ output_dir: 'a/b' })).data.path).toBe(join(folder, 'workspace', 'a/b/潮汐-a.md'));
  expect(await read({ output_dir: '../out' })).toMatchObject({ status: 'denied', error: { code: 'path_outside' } });
});

test('a page is saved under the name that was asked for, and never over another file', async () => {
  const folder = scratchFolder();
  const read = await reader(await answering(longPage), folder);

  expect((await read({ save_as: 'sea/潮汐.md' })).data.file).toBe('sea/潮汐.md');
  writeFileSync(join(folder, 'workspace/sea/潮汐.md'), 'Mine');
  expect((await read({ save_as: '潮汐.md', output_dir: 'sea' })).data.file).toBe('sea/潮汐-2.md');
  expect((await read({ save_as: '' })).data.path).toBeUndefined();
  expect(await read({ save_as: '../out.md' })).toMatchObject({ status: 'denied', error: { code: 'path_outside' } });
  expect(await read({ save_as: '.env' })).toMatchObject({ status: 'denied' });
});

test('a rollback deletes a saved page, but not one that was edited since', async () => {
  const site = await answering(longPage);
  const save = (output_dir) => call('webpage_to_markdown', { url: site.url, output_dir });
  const options = { tools: ['webpage_to_markdown'], network: { allow: [site.host] } };
  const { reach, folder } = await scriptedRuntime([save('a'), save('b'), 'Done'], options);
  const { id } = await reach.run({ input: `Save ${site.url} twice` });
  writeFileSync(join(folder, 'workspace/b/Tides.md'), 'Mine');
  const { undone, remaining } = await reach.task(id).rollback();
  expect([undone.length, remaining.length]).toEqual([1, 1]);
  expect(readdirSync(join(folder, 'workspace/a'))).toEqual([]);
  expect(readFileSync(join(folder, 'workspace/b/Tides.md'), 'utf8')).toBe('Mine');
});

test('after reading a page an agent may follow its links, but a request that it composed asks', async () => {
  const site = await answering('<a href="/wiki/%E6%BD%AE_(海)">Tide</a>');
  const follow = ({ messages }) => call('webpage_to_markdown', { url: /\]\((.*?)\)/.exec(messages.at(-1).text)[1] });
  const smuggle = call('http_request', { url: site.url, headers: { 'x-note': 'secret' } });
  const options = { tools: ['webpage_to_markdown', 'http_request'], network: { allow: [site.host] } };
  const { reach } = await scriptedRuntime(
    [call('webpage_to_markdown', { url: site.url }), follow, smuggle, 'Done'],
    options,
  );
  const task = await reach.run({ input: `Read ${site.url}` });
  expect(task).toMatchObject({ status: 'waiting', pending: [{ tool: 'http_request' }] });
  expect(site.requests).toHaveLength(2);
});

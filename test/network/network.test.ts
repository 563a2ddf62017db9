import { connect } from 'node:net';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { Network } from '#internal/sandbox/network/network.js';
import { serve } from './serve.js';

const { signal } = new AbortController();
const hello = (_, response) => response.end('hello');
const redirect = (status, location) => (_, response) => response.writeHead(status, { location }).end();

function open(config, options = {}) {
  const network = new Network(config, { env: {}, resolve: async () => ['127.0.0.1'], ...options });
  onTestFinished(() => network.close());
  return network;
}

test('loopback is refused, by address or by name, until it is allowed', async () => {
  const site = await serve(hello);
  for (const url of [site.url, `http://site.test:${site.port}`]) {
    await expect(open({}).request({ url, signal })).rejects.toMatchObject({ code: 'network_denied' });
  }
  expect(site.requests).toEqual([]);
  const response = await open({ allow: [site.host] }).request({ url: `http://site.test:${site.port}`, signal });
  expect(String(response.body)).toBe('hello');
});

test('an agent cannot use a connection that a wider network opened', async () => {
  const site = await serve(hello);
  const network = open({ allow: [site.host] });
  await network.request({ url: site.url, signal });
  const narrowed = network.narrow({ allow: [] }).request({ url: site.url, signal });
  await expect(narrowed).rejects.toMatchObject({ code: 'network_denied' });
});

test('each redirect is checked', async () => {
  const inner = await serve(hello);
  for (const [location, code] of [
    [inner.url, 'network_denied'],
    [`ftp://${inner.host}`, 'invalid_url'],
    ['/again', 'too_many_redirects'],
  ]) {
    const site = await serve(redirect(302, location));
    await expect(open({ allow: [site.host] }).request({ url: site.url, signal })).rejects.toMatchObject({ code });
  }
  expect(inner.requests).toEqual([]);
});

test('credentials and bodies stay with their origin', async () => {
  const other = await serve(hello);
  const site = await serve(redirect(307, other.url));
  const network = open({ allow: [site.host, other.host] });
  const headers = { 'X-Api-Key': 'k', Cookie: 'c', Accept: 'text/plain', Host: 'elsewhere.test' };
  await network.request({ url: `http://me:p%40ss@${site.host}`, headers, signal });
  const authorization = `Basic ${btoa('me:p@ss')}`;
  expect(site.requests[0].headers).toMatchObject({ 'x-api-key': 'k', authorization, host: site.host });
  expect(other.requests[0].headers.accept).toBe('text/plain');
  expect(Object.keys(other.requests[0].headers).join()).not.toMatch(/key|cookie|authorization/);

  const posted = await network.request({ url: site.url, method: 'POST', body: 'secret', signal });
  expect(posted.status).toBe(307);
  expect(other.requests).toHaveLength(1);
});

test('a redirect to a path in raw UTF-8 is followed', async () => {
  const other = await serve(hello);
  const site = await serve(redirect(301, Buffer.from(`${other.url}/新闻`).toString('latin1')));
  await open({ allow: [site.host, other.host] }).request({ url: site.url, signal });
  expect(decodeURI(other.requests[0].url)).toBe('/新闻');
});

test.each([
  ['gzip', gzipSync],
  ['br', brotliCompressSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['identity', (text) => text],
])('%s is read up to the cap', async (encoding, compress) => {
  const site = await serve((_, response) => {
    response.writeHead(200, { 'content-encoding': encoding }).end(compress('a'.repeat(5000)));
  });
  const get = (maxBytes) => open({ allow: [site.host] }).request({ url: site.url, maxBytes, signal });
  expect(String((await get(5000)).body)).toBe('a'.repeat(5000));
  await expect(get(4999)).rejects.toMatchObject({ code: 'response_too_large' });
});

test('an abort ends a stalled response, and a stalled lookup, with its own reason', async () => {
  const site = await serve((_, response) => response.write('start'));
  const stalled = open({ allow: [site.host] }, { resolve: () => new Promise(() => {}) });
  const controller = new AbortController();
  const urls = [site.url, `http://site.test:${site.port}`];
  const outcomes = Promise.allSettled(urls.map((url) => stalled.request({ url, signal: controller.signal })));
  await expect.poll(() => site.requests.length).toBe(1);
  controller.abort('enough');
  expect((await outcomes).map(({ reason }) => reason)).toEqual(['enough', 'enough']);
});

test('a proxy carries allowed hosts, and its password stays out of errors', async () => {
  const site = await serve(hello);
  const proxy = await serve(hello);
  const tunnels = [];
  proxy.server.on('connect', (request, socket) => {
    tunnels.push(request.url);
    if (request.url !== 'site.test:80') return socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(site.port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const network = open({ allow: ['*.test'] }, { env: { HTTP_PROXY: `http://me:secret@${proxy.host}` } });
  expect(String((await network.request({ url: 'http://site.test', signal })).body)).toBe('hello');
  const error = await network.request({ url: 'https://down.test', signal }).catch((thrown) => thrown);
  expect(error.message).toContain(`through the proxy http://${proxy.host}`);
  expect(tunnels).toEqual(['site.test:80', 'down.test:443']);
});

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createSecureServer } from 'node:http2';
import { connect } from 'node:net';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Network } from '#internal/sandbox/network/network.js';
import { ask, openModels } from '../models/mock-provider.js';
import { needsProgram } from '../support/needs.js';
import { serve } from './serve.js';

const { signal } = new AbortController();
const SELF_SIGNED = `req -x509 -newkey ed25519 -nodes -keyout - -subj /CN=site.test
  -addext subjectAltName=DNS:site.test,IP:127.0.0.1`.split(/\s+/);

/** A trusted site that also offers HTTP/2, and answers in a chat completion with the version that it was asked in. */
async function secureSite(context) {
  const pem = execFileSync(needsProgram(context, 'openssl'), SELF_SIGNED, { encoding: 'utf8', stdio: 'pipe' });
  const trusted = getCACertificates();
  setDefaultCACertificates([pem.slice(pem.indexOf('-----BEGIN CERTIFICATE'))]);
  const server = createSecureServer({ key: pem, cert: pem, allowHTTP1: true }, (request, response) => {
    const message = { content: `HTTP/${request.httpVersion}` };
    request.resume().on('end', () => response.end(JSON.stringify({ choices: [{ message, finish_reason: 'stop' }] })));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    setDefaultCACertificates(trusted);
    server.close();
  });
  return server.address().port;
}

/** A proxy whose every tunnel leads to a port on loopback. */
async function proxyTo(port) {
  const proxy = await serve(() => {});
  proxy.server.on('connect', (_, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  return proxy.url;
}

describe.each(['directly', 'through a proxy'])('over TLS, %s', (route) => {
  test('a tool gets a page in HTTP/1.1, and none under a name that the certificate lacks', async (context) => {
    const port = await secureSite(context);
    const env = route === 'directly' ? {} : { HTTPS_PROXY: await proxyTo(port) };
    const network = new Network({ allow: [`*.test:${port}`] }, { env, resolve: async () => ['127.0.0.1'] });
    onTestFinished(() => network.close());

    const get = (host) => network.request({ url: `https://${host}:${port}`, signal });
    expect(String((await get('site.test')).body)).toContain('HTTP/1.1');
    await expect(get('other.test')).rejects.toMatchObject({ code: 'tls_failed' });
  });

  test('a model is spoken to in HTTP/1.1', async (context) => {
    const port = await secureSite(context);
    vi.stubEnv('https_proxy', await proxyTo(port));
    vi.stubEnv('no_proxy', 'none.invalid');
    onTestFinished(() => vi.unstubAllEnvs());

    const baseUrl = `https://${route === 'directly' ? '127.0.0.1' : 'site.test'}:${port}/v1`;
    expect((await ask(openModels({ far: { baseUrl, retries: 0 } }).get('far/m'))).text).toBe('HTTP/1.1');
  });
});

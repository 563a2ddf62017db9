import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { serve } from '../network/serve.js';
import { skillProject } from './project.js';

const json = (response, value, status = 200, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));

/** A server of the 2025-11-25 protocol, which keeps sessions. `admits` may answer a request itself instead. */
async function olderServer(admits = (_request, _response) => true) {
  const state = { session: 1, calls: 0 };
  const served = await serve((request, response) => {
    if (!admits(request, response)) return;
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(served.requests.at(-1).body);
    const answer = (result) => json(response, { jsonrpc: '2.0', id, result }, 200, { 'mcp-session-id': state.session });
    if (method === 'initialize') {
      return answer({
        protocolVersion: '2025-11-25',
        capabilities: { tools: {} },
        serverInfo: { name: 'old', version: '1' },
      });
    }
    const session = request.headers['mcp-session-id'];
    if (session !== `${state.session}`) return response.writeHead(session ? 404 : 400).end();
    if (method === 'tools/list') return answer({ tools: ['count', 'drop'].map((name) => ({ name, inputSchema: {} })) });
    if (method !== 'tools/call') return response.writeHead(202).end();
    state.calls++;
    return params.name === 'drop' ? response.destroy() : answer({ content: [], structuredContent: state });
  });
  return { ...served, state };
}

test('a server of the 2026-07-28 protocol gets the configured headers', async () => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'new', version: '1' });
    const settings = { inputSchema: z.object({ text: z.string() }), annotations: { readOnlyHint: true } };
    server.registerTool('echo', settings, ({ text }) => ({ content: [{ type: 'text', text }] }));
    return server;
  });
  const { url, requests } = await serve(async ({ method, headers }, response) => {
    const answer = await handler.fetch(new Request(url, { method, headers, body: requests.at(-1).body || undefined }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  });
  const { reach } = await skillProject(
    {},
    { mcpServers: { s: { type: 'http', url, headers: { 'X-Key': 'k' }, trust: true } } },
  );
  expect(await reach.tools.servers()).toMatchObject([{ status: 'ready', protocol: '2026-07-28' }]);
  expect((await reach.tools.call('s__echo', { text: '好' })).data.content).toEqual([{ type: 'text', text: '好' }]);
  expect(new Set(requests.map(({ headers }) => headers['x-key']))).toEqual(new Set(['k']));
});

test('an expired session is begun anew, but a call that may have run is not sent again', async () => {
  const { url, state } = await olderServer();
  const { reach } = await skillProject({}, { mcpServers: { s: { url, effects: { '*': 'write' } } } });
  expect((await reach.tools.call('s__count')).data.structuredContent).toEqual({ session: 1, calls: 1 });
  state.session++;
  expect((await reach.tools.call('s__count')).data.structuredContent).toEqual({ session: 2, calls: 2 });
  expect((await reach.tools.call('s__drop')).error.code).toBe('outcome_unknown');
  expect(state.calls).toBe(3);
});

test('a server is reached through the proxy that the environment names', async () => {
  const proxy = await olderServer();
  for (const name of ['http_proxy', 'HTTP_PROXY']) vi.stubEnv(name, proxy.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { reach } = await skillProject({}, { mcpServers: { far: { url: 'http://mcp.invalid/mcp' } } });
  expect(await reach.tools.servers()).toMatchObject([{ status: 'ready' }]);
  expect(proxy.requests[0].url).toBe('http://mcp.invalid/mcp');
});

test('a server that was down is taken up once it is back', async () => {
  let isUp = false;
  const { url } = await olderServer((_, response) => isUp || void response.writeHead(503).end());
  const { reach, warned } = await skillProject({}, { mcpServers: { s: { url } } });
  const held = async () => (await reach.tools.list({ agent: 'helper' })).map(({ name }) => name);
  expect(await held()).toEqual([]);
  expect(warned).toEqual([expect.stringContaining('The MCP server s failed')]);
  isUp = true;
  await expect.poll(held).toContain('s__count');
});

/** An MCP server that wants a token, and on another port the server that gives them out. */
async function guardedServer() {
  const tokens = { valid: 'token-1', challenge: '' };
  const issuer = await serve((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, issuer.url);
    const { body } = issuer.requests.at(-1);
    if (pathname === '/register') return json(response, { ...JSON.parse(body), client_id: 'client' }, 201);
    if (pathname === '/authorize') {
      tokens.challenge = query.get('code_challenge');
      return response
        .writeHead(302, { location: `${query.get('redirect_uri')}?code=c&state=${query.get('state')}` })
        .end();
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(body);
      const proof = createHash('sha256')
        .update(`${form.get('code_verifier')}`)
        .digest('base64url');
      if (proof !== tokens.challenge && form.get('refresh_token') !== 'again')
        return json(response, { error: 'invalid_grant' }, 400);
      return json(response, { access_token: tokens.valid, token_type: 'Bearer', refresh_token: 'again' });
    }
    json(response, {
      issuer: issuer.url,
      authorization_endpoint: `${issuer.url}/authorize`,
      token_endpoint: `${issuer.url}/token`,
      registration_endpoint: `${issuer.url}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    });
  });
  const server = await olderServer((request, response) => {
    if (request.headers.authorization === `Bearer ${tokens.valid}`) return true;
    if (request.url.includes('protected-resource'))
      json(response, { resource: server.url, authorization_servers: [issuer.url] });
    else response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
    return false;
  });
  const spare = await serve(() => {});
  await once(spare.server.close(), 'close');
  const config = { url: server.url, headers: { 'x-key': 'k' }, oauth: { port: spare.port }, effects: { '*': 'read' } };
  return { config, issuer, tokens };
}

test('a login lasts across restarts, and its token is renewed', async () => {
  const { config, issuer, tokens } = await guardedServer();
  const { reach, open } = await skillProject({}, { mcpServers: { s: config }, network: { allow: [issuer.host] } });
  const [{ failure }] = await reach.tools.servers();
  expect(failure).toMatchObject({ code: 'mcp_login_required', hint: expect.stringContaining('reach tools login s') });
  const server = await reach.tools.login('s', async (url) => {
    expect((await fetch(`http://127.0.0.1:${config.oauth.port}/callback?code=forged&state=x`)).status).toBe(400);
    await fetch(url);
  });
  expect(server.status).toBe('ready');
  await reach.close();

  tokens.valid = 'token-2';
  expect((await (await open()).tools.call('s__count')).status).toBe('ok');
  expect(issuer.requests.filter(({ headers }) => headers['x-key'])).toEqual([]);
});

test('an address that the server names must pass the network rules', async () => {
  const { config, issuer } = await guardedServer();
  const { reach } = await skillProject({}, { mcpServers: { s: config } });
  expect(await reach.tools.servers()).toMatchObject([
    { status: 'failed', failure: { hint: expect.stringContaining('allow') } },
  ]);
  expect(issuer.requests).toEqual([]);
});

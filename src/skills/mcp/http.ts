import {
  type FetchLike,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { fetch, type RequestInit } from 'undici';
import { Connections } from '../../models/wire/connections.js';
import type { ServerHost } from './host.js';
import { authProviderOf } from './oauth.js';

const REQUEST_MS = 30_000;

/** Unlike those of the global `fetch`, these go by the proxy variables and cut no call short at five minutes. */
const connections = new Connections();

/** The transport of a server that has a URL. */
export function httpTransport(host: ServerHost): Transport {
  const { type, headers } = host.config;
  const url = new URL(host.config.url as string);
  const hasKey = Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');
  const options = { fetch: fetchFor(host), authProvider: hasKey ? undefined : authProviderOf(host) };
  const isOld = type ? type === 'sse' : url.pathname.endsWith('/sse');
  return isOld ? new SSEClientTransport(url, options) : new StreamableHTTPClientTransport(url, options);
}

/**
 * The operator named the server's origin, so it is reached wherever it is, and it alone gets the headers.
 * Any other address, such as a token endpoint, is the server's choice and must pass the network rules.
 */
export function fetchFor({ config, network }: ServerHost): FetchLike {
  const { origin } = new URL(config.url as string);
  return async (url, init): Promise<Response> => {
    if (new URL(url).origin === origin) {
      const headers = new Headers(init?.headers);
      for (const [name, value] of Object.entries(config.headers)) headers.set(name, value);
      return send(new URL(url), { ...(init as RequestInit), headers: [...headers] });
    }
    const request = new Request(url, init);
    const { status, headers, body } = await network.request({
      url,
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: (await request.text()) || undefined,
      signal: init?.signal ?? AbortSignal.timeout(REQUEST_MS),
    });
    return new Response(body.length > 0 ? body : null, { status, headers });
  };
}

async function send(url: URL, init: RequestInit): Promise<Response> {
  const dispatcher = await connections.to(url);
  const { body, status, statusText, headers } = await fetch(url, { ...init, dispatcher, redirect: 'manual' });
  // The SDK knows only the global class.
  return new Response(body, { status, statusText, headers: [...headers] });
}

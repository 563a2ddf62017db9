import type { Dispatcher } from 'undici';
import { messageOf, ReachError, runtimeClosed } from '../../base/error.js';
import { proxyFor } from '../../sandbox/network/route.js';
import { ModelFailure } from '../failure.js';
import type { Endpoint } from '../settings.js';

/**
 * Each attempt keeps its own clocks, so undici's are off.
 * So is HTTP/2, on which one stalled or dropped connection would take a hundred calls with it.
 */
const OPTIONS = {
  allowH2: false,
  headersTimeout: 0,
  bodyTimeout: 0,
  connectTimeout: 5000,
  maxResponseSize: 256 * 2 ** 20,
};

/** Errors on a connection that was open, as opposed to one that could not be made. */
const DROPPED = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET|UND_ERR_RES_CONTENT_LENGTH_MISMATCH|HPE_.*|HTTPParserError)$/;

/** The kept-alive connections to model endpoints: one pool for each origin. */
export class Connections {
  readonly #pools = new Map<string, Promise<Dispatcher>>();
  #closed = false;

  /** The pool for a URL, opened on first use. */
  to(url: URL): Promise<Dispatcher> {
    if (this.#closed) throw runtimeClosed();
    return this.#pools.getOrInsertComputed(url.origin, () => open(url));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled([...this.#pools.values()].map(async (pool) => (await pool).destroy()));
  }
}

async function open(url: URL): Promise<Dispatcher> {
  const proxy = proxyOf(url);
  if (proxy) {
    const { Pool, ProxyAgent } = await import('undici');
    const timeout = OPTIONS.connectTimeout;
    // A proxy that accepts a connection and never opens the tunnel is as unreachable as one that is not there.
    const clientFactory = (origin: URL, options: object): Dispatcher =>
      new Pool(origin, { ...options, headersTimeout: timeout });
    const clocks = { proxyTls: { timeout }, clientFactory };
    return new ProxyAgent({ ...OPTIONS, ...clocks, uri: proxy.href });
  }
  // The package's index also loads fetch, WebSocket, caches and mocks, which more than doubles the time.
  const { default: Pool } = await import('undici/lib/dispatcher/pool.js');
  return new Pool(url.origin, OPTIONS);
}

/**
 * Explains a network error: its root cause and the route taken, without credentials.
 * A connection that is dropped `atOnce`, with no response, had no model behind it.
 */
export function connectionFailure(
  error: unknown,
  { id, url }: Pick<Endpoint, 'id' | 'url'>,
  atOnce = false,
): ModelFailure {
  const cause = rootCause(error);
  const code = cause instanceof Error ? String(('code' in cause && cause.code) || cause.name) : '';
  if (code === 'UND_ERR_RES_EXCEEDED_MAX_SIZE') {
    return new ModelFailure('model_reply_too_large', `The stream from ${id} passed the limit of 256 MB.`);
  }
  const proxy = proxyOf(url);
  const route = `${url.origin}${proxy ? ` through the proxy ${proxy.protocol}//${proxy.host}` : ''}`;
  return DROPPED.test(code) && !atOnce
    ? new ModelFailure('model_unavailable', `Lost the connection to ${id} at ${route}: ${messageOf(cause)}`)
    : new ModelFailure('model_unreachable', `Cannot reach ${id} at ${route}: ${messageOf(cause)}`);
}

function proxyOf(url: URL): URL | undefined {
  const address = proxyFor(url, process.env);
  if (address === undefined) return undefined;
  if (URL.canParse(address)) return new URL(address);
  throw new ReachError({
    code: 'proxy_invalid',
    message: 'The proxy in HTTPS_PROXY or HTTP_PROXY is not a URL.',
    hint: 'Write it as http://host:port, with any password percent-encoded.',
  });
}

function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;
}

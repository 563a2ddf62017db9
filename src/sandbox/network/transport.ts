import { isIP, type LookupFunction } from 'node:net';
import { Agent, buildConnector, type Dispatcher, ProxyAgent } from 'undici';
import { messageOf, ReachError } from '../../base/error.js';
import { ACCEPTED_ENCODINGS, readBody } from './body.js';
import { destinationOf } from './hosts.js';
import { firstHop, type Hop, type NetworkRequest, nextHop } from './request.js';
import { originThroughProxy, proxyFor } from './route.js';
import { type NetworkRules, permittedAddresses, type Resolver } from './rules.js';

/** A whole response, of any status. */
export interface NetworkResponse {
  /** Where the redirects ended. */
  url: string;
  status: number;
  /** Names are in lower case; repeated headers are joined by commas. */
  headers: Record<string, string>;
  /** Decompressed. */
  body: Buffer;
}

/** What a network takes from its surroundings. */
export interface NetworkOptions {
  /** The system's resolver unless stated. */
  resolve?: Resolver;
  /** Where the proxy variables are read. `process.env` unless stated. */
  env?: NodeJS.ProcessEnv;
}

const MAX_BYTES = 10 * 1024 * 1024;
const MAX_REDIRECTS = 10;
/** On HTTP/2, the requests of different tasks would share a connection, and fail together. */
const HTTP_1 = { allowH2: false };

/** The connections made under one set of rules. They are never shared, as the check happens on connecting. */
export class Transport {
  readonly #rules: NetworkRules;
  readonly #options: NetworkOptions;
  readonly #direct: Agent;
  readonly #proxies = new Map<string, ProxyAgent>();

  constructor(rules: NetworkRules, options: NetworkOptions) {
    this.#rules = rules;
    this.#options = options;
    this.#direct = new Agent({ ...HTTP_1, connect: checkedConnector(rules, options.resolve) });
  }

  async request(request: NetworkRequest): Promise<NetworkResponse> {
    let hop = firstHop(request);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const outcome = await this.#exchange(hop, request);
      if ('status' in outcome) return outcome;
      hop = outcome;
    }
    throw new ReachError({
      code: 'too_many_redirects',
      message: `${hop.url.host} redirected more than ${MAX_REDIRECTS} times.`,
      hint: 'The site probably needs cookies or a login. Use another source.',
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#direct, ...this.#proxies.values()].map((dispatcher) => dispatcher.destroy()));
  }

  async #exchange(hop: Hop, { signal, maxBytes = MAX_BYTES }: NetworkRequest): Promise<NetworkResponse | Hop> {
    const { url, method, body } = hop;
    const proxy = proxyFor(url, this.#options.env ?? process.env);
    try {
      const response = await this.#dispatcher(proxy).request({
        origin: proxy ? await originThroughProxy(this.#rules, url, this.#options.resolve) : url.origin,
        path: url.pathname + url.search,
        headers: { host: url.host, 'user-agent': 'Agent-Reach', 'accept-encoding': ACCEPTED_ENCODINGS, ...hop.headers },
        method,
        body,
        signal,
      });
      const headers = joinRepeated(response.headers);
      const status = response.statusCode;
      const content = await readBody(response.body, headers['content-encoding'] ?? '', maxBytes);
      return nextHop(hop, status, headers.location) ?? { url: url.href, status, headers, body: content };
    } catch (error) {
      throw error instanceof ReachError ? error : explain(error, url, proxy);
    }
  }

  #dispatcher(proxy: string | undefined): Dispatcher {
    if (!proxy) return this.#direct;
    // Plain http is tunnelled too, so that a proxy's refusal cannot pass for the site's answer.
    return this.#proxies.getOrInsertComputed(proxy, (uri) => new ProxyAgent({ ...HTTP_1, uri, proxyTunnel: true }));
  }
}

/** Connects to checked addresses only. The check wraps the connector because IP literals skip `lookup`. */
function checkedConnector(rules: NetworkRules, resolve?: Resolver): buildConnector.connector {
  return (target, callback) => {
    const destination = destinationOf(new URL(`${target.protocol}//${target.host}`));
    permittedAddresses(rules, destination, resolve)
      .then((addresses) => {
        const found = addresses.map((address) => ({ address, family: isIP(address) }));
        const lookup: LookupFunction = (_name, _options, done) => setImmediate(done, null, found);
        buildConnector({ ...HTTP_1, lookup, autoSelectFamily: true })(target, callback);
      })
      .catch((error) => callback(error, null));
  };
}

function joinRepeated(headers: Dispatcher.ResponseData['headers']): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value].flat().join(', ')]));
}

function explain(cause: unknown, url: URL, proxy: string | undefined): ReachError {
  const reason = String((cause as NodeJS.ErrnoException).code ?? '');
  const route = proxy ? ` through the proxy ${proxy.replace(/\/\/.*@/, '//')}` : '';
  const message = `The request to ${url.host}${route} failed: ${messageOf(cause) || reason}.`;
  const failure = (code: string, hint: string): ReachError => new ReachError({ code, message, hint }, { cause });
  if (reason === 'ENOTFOUND') {
    const behindProxy = proxy ? ' A name that only the proxy can resolve must be in network.allow.' : '';
    return failure('host_not_found', `Check the spelling of the host.${behindProxy}`);
  }
  if (/CERT|SSL|TLS|SIGNATURE/.test(reason)) {
    return failure('tls_failed', 'Use another source. For a private authority, the operator sets NODE_EXTRA_CA_CERTS.');
  }
  if (/INVALID|NOT_SUPPORTED/.test(reason) && !reason.startsWith('HPE')) {
    return failure('invalid_request', 'Correct the method, the headers or the proxy variables.');
  }
  return failure('connection_failed', 'Try again later, or use another source.');
}

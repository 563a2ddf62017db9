import { untilAborted } from '../../base/until-aborted.js';
import type { NetworkConfig } from './config.js';
import { destinationOf } from './hosts.js';
import type { NetworkRequest } from './request.js';
import { isTrusted, type NetworkRules, networkRules } from './rules.js';
import type { NetworkOptions, NetworkResponse, Transport } from './transport.js';

/** The one client by which tools reach the network. It costs nothing until its first request. */
export class Network {
  readonly rules: NetworkRules;
  readonly #options: NetworkOptions;
  readonly #narrowed = new Map<string, Network>();
  #transport?: Promise<Transport>;

  constructor(config: NetworkConfig = {}, options: NetworkOptions = {}, outer: NetworkRules = []) {
    this.rules = networkRules(config, outer);
    this.#options = options;
  }

  /** The network of an agent: what both this one and `config` permit. It closes with this one. */
  narrow(config: NetworkConfig | undefined): Network {
    if (!config) return this;
    const key = JSON.stringify(config);
    return this.#narrowed.getOrInsertComputed(key, () => new Network(config, this.#options, this.rules));
  }

  /** Whether the URL's host is in `trusted`. */
  trusts(url: string): boolean {
    return URL.canParse(url) && isTrusted(this.rules, destinationOf(new URL(url)));
  }

  /** Sends a request, follows redirects and reads the response. An error status is a response, not an exception. */
  async request(request: NetworkRequest): Promise<NetworkResponse> {
    this.#transport ??= import('./transport.js').then(({ Transport }) => new Transport(this.rules, this.#options));
    const transport = await this.#transport;
    const { signal } = request;
    signal.throwIfAborted();
    // A lookup or a connection attempt cannot be interrupted, so the caller is released without waiting for it.
    return untilAborted(transport.request(request), signal);
  }

  /** Ends every connection, and with them any request in flight. */
  async close(): Promise<void> {
    await Promise.all([...this.#narrowed.values()].map((network) => network.close()));
    await (await this.#transport)?.close();
  }
}

import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { ReachError } from '../../base/error.js';
import type { NetworkConfig } from './config.js';
import { type Destination, type HostPattern, isPublicAddress, matchesHost, parseHostPattern } from './hosts.js';

interface Layer {
  allow: HostPattern[];
  public: boolean;
  trusted: HostPattern[];
}

/** The runtime's config, then each narrowing of it. Every layer must agree, so a later one can never widen. */
export type NetworkRules = readonly Layer[];

/** Gives the addresses of a name. */
export type Resolver = (name: string) => Promise<string[]>;

const DEFAULTS: Layer = { allow: [], public: true, trusted: [] };

/** The rules of a config, within `outer` if given. */
export function networkRules(config: NetworkConfig, outer: NetworkRules = []): NetworkRules {
  const inherited = outer.at(-1) ?? DEFAULTS;
  const parse = (text: string): HostPattern | [] => parseHostPattern(text) ?? [];
  const layer = {
    allow: config.allow?.flatMap(parse) ?? inherited.allow,
    public: config.public ?? inherited.public,
    trusted: config.trusted?.flatMap(parse) ?? inherited.trusted,
  };
  return [...outer, layer];
}

/** Whether `allow` names the destination, so that its address does not matter. */
export function isAllowed(rules: NetworkRules, destination: Destination): boolean {
  return rules.every((layer) => matchesHost(layer.allow, destination));
}

/** Whether `trusted` names the destination. */
export function isTrusted(rules: NetworkRules, destination: Destination): boolean {
  return rules.every((layer) => matchesHost(layer.trusted, destination));
}

/** Whether the destination may be reached at this address. */
export function permits(rules: NetworkRules, destination: Destination, address: string): boolean {
  return rules.every((layer) => {
    if (matchesHost(layer.allow, destination)) return true;
    if (!layer.public) return false;
    return isPublicAddress(address) || matchesHost(layer.allow, { host: address, port: destination.port });
  });
}

/**
 * The addresses at which a destination may be reached; throws `network_denied` if there is none.
 * Connect to these and never to the name, which could resolve differently a second time.
 */
export async function permittedAddresses(
  rules: NetworkRules,
  destination: Destination,
  resolve: Resolver = systemResolver,
): Promise<string[]> {
  // Refused before the lookup, as a DNS query would itself carry data out.
  if (rules.some((layer) => !layer.public && !matchesHost(layer.allow, destination))) {
    throw denied(destination, 'is not in network.allow, and network.public is false');
  }
  const addresses = isIP(destination.host) ? [destination.host] : await resolve(destination.host);
  const permitted = addresses.filter((address) => permits(rules, destination, address));
  if (permitted.length === 0) throw denied(destination, `is at ${addresses[0]}, which is not a public address`);
  return permitted;
}

async function systemResolver(name: string): Promise<string[]> {
  const found = await lookup(name, { all: true });
  return found.map(({ address }) => address);
}

function denied({ host, port }: Destination, reason: string): ReachError {
  const entry = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  return new ReachError({
    code: 'network_denied',
    message: `${entry} ${reason}.`,
    hint: `Use another source. To permit this one, the operator adds "${entry}" to network.allow.`,
  });
}

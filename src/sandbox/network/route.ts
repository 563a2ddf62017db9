import { isIP } from 'node:net';
import { type Destination, destinationOf, isLoopback, matchesHost, parseHostPattern } from './hosts.js';
import { isAllowed, type NetworkRules, permittedAddresses, type Resolver } from './rules.js';

/** The proxy that the usual variables name for a URL. This machine is always reached directly. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const plain = env.http_proxy || env.HTTP_PROXY;
  const proxy = url.protocol === 'https:' ? env.https_proxy || env.HTTPS_PROXY || plain : plain;
  const destination = destinationOf(url);
  if (!proxy || isLoopback(destination.host)) return undefined;
  if (isExempt(destination, env.no_proxy || env.NO_PROXY || '')) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function isExempt(destination: Destination, noProxy: string): boolean {
  const entries = noProxy.split(/[\s,]+/).map((entry) => entry.replace(/^\*?\./, ''));
  const patterns = entries.flatMap((entry) => [entry, `*.${entry}`]).flatMap((text) => parseHostPattern(text) ?? []);
  return entries.includes('*') || matchesHost(patterns, destination);
}

/**
 * The origin to ask a proxy for, once the rules have passed it. A proxy does its own lookup, which we cannot check,
 * so plain http is pinned to the address that was checked. Https keeps its name, by which proxies route: there the
 * certificate proves the host.
 */
export async function originThroughProxy(rules: NetworkRules, url: URL, resolve?: Resolver): Promise<string> {
  const destination = destinationOf(url);
  if (isAllowed(rules, destination)) return url.origin;
  const addresses = await permittedAddresses(rules, destination, resolve);
  if (url.protocol === 'https:') return url.origin;
  const host = addresses.find((address) => isIP(address) === 4) ?? `[${addresses[0]}]`;
  return `http://${host}:${destination.port}`;
}

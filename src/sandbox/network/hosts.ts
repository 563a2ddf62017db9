import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** Where a connection goes. `host` is a lower-case name or an address without brackets. */
export interface Destination {
  host: string;
  port: number;
}

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** One entry of `allow` or `trusted`. Without a port it matches every port. */
export type HostPattern =
  | { kind: 'name' | 'subdomains'; name: string; port?: number }
  | { kind: 'range'; base: Address; bits: number; port?: number };

const HOST_AND_PORT = /^(\*\.)?(\[[\da-f:.]+\]|[^\s:/?#@*\\[\]]+)(?::(\d{1,5}))?$/i;
const GLOBAL_IPV6 = ipaddr.IPv6.parse('2000::');

/** The destination of an http(s) URL. The URL parser has already made `0x7f.1` and the like canonical. */
export function destinationOf(url: URL): Destination {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
  return { host, port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)) };
}

/** Reads `name`, `*.name` or an address, each with an optional `:port`, or a CIDR range. */
export function parseHostPattern(text: string): HostPattern | undefined {
  if (isIP(text.split('/')[0] ?? '') && ipaddr.isValidCIDR(text)) {
    const [base, bits] = ipaddr.parseCIDR(text);
    return { kind: 'range', base, bits };
  }
  const [, wildcard, written, digits] = HOST_AND_PORT.exec(isIP(text) === 6 ? `[${text}]` : text) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (!written || !URL.canParse(`http://${written}:${port ?? 80}`)) return undefined;
  const { host } = destinationOf(new URL(`http://${written}`));
  if (!isIP(host)) return { kind: wildcard ? 'subdomains' : 'name', name: host, port };
  if (wildcard) return undefined;
  const base = ipaddr.process(host);
  return { kind: 'range', base, bits: base.kind() === 'ipv4' ? 32 : 128, port };
}

/** Whether any of the patterns names the destination. Nothing is looked up. */
export function matchesHost(patterns: readonly HostPattern[], { host, port }: Destination): boolean {
  const address = isIP(host) ? ipaddr.process(host) : undefined;
  return patterns.some((pattern) => {
    if (pattern.port !== undefined && pattern.port !== port) return false;
    if (pattern.kind !== 'range') {
      return pattern.kind === 'name' ? host === pattern.name : host.endsWith(`.${pattern.name}`);
    }
    return address?.kind() === pattern.base.kind() && address.match(pattern.base, pattern.bits);
  });
}

/** Whether an address is on the public internet: not loopback, private, link-local, multicast or reserved. */
export function isPublicAddress(text: string): boolean {
  if (!isIP(text)) return false;
  const address = ipaddr.process(text);
  if (address.kind() === 'ipv4') return address.range() === 'unicast';
  // On IPv6-only networks NAT64 carries all IPv4 traffic, so the address inside decides.
  if (address.range() === 'rfc6052') return isPublicAddress(address.toByteArray().slice(12).join('.'));
  return address.range() === 'unicast' && address.match(GLOBAL_IPV6, 3);
}

/** Whether a host is this machine. */
export function isLoopback(host: string): boolean {
  return isIP(host) ? ipaddr.process(host).range() === 'loopback' : /(^|\.)localhost$/.test(host);
}

import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { networkConfig } from '#internal/sandbox/network/config.js';
import { destinationOf, isPublicAddress } from '#internal/sandbox/network/hosts.js';
import { originThroughProxy, proxyFor } from '#internal/sandbox/network/route.js';
import { isAllowed, isTrusted, networkRules, permits, permittedAddresses } from '#internal/sandbox/network/rules.js';

// Everything here is a pure function or has its resolver injected: no socket is opened.
const seeded = { seed: 7, numRuns: 300 };
const at = (url) => destinationOf(new URL(url));
const byte = fc.nat(255);
const privateBytes = fc.oneof(
  fc.tuple(fc.constantFrom(0, 10, 127, 224, 240), byte, byte, byte),
  fc.tuple(fc.constant(172), fc.integer({ min: 16, max: 31 }), byte, byte),
  fc.tuple(fc.constant(100), fc.integer({ min: 64, max: 127 }), byte, byte),
  fc.tuple(fc.constant(192), fc.constant(168), byte, byte),
  fc.tuple(fc.constant(169), fc.constant(254), byte, byte),
);

describe('addresses', () => {
  test('a private address is refused however a URL spells it', async () => {
    const property = fc.property(privateBytes, (bytes) => {
      const dotted = bytes.join('.');
      const number = Buffer.from(bytes).readUInt32BE();
      const octal = bytes.map((part) => `0${part.toString(8)}`).join('.');
      const wrapped = ['::ffff:', '64:ff9b::', '::'].map((prefix) => `[${prefix}${dotted}]`);
      for (const host of [dotted, `${dotted}.`, number, `0x${number.toString(16)}`, octal, ...wrapped]) {
        const destination = at(`http://${host}/`);
        expect(permits(networkRules({}), destination, destination.host)).toBe(false);
      }
    });
    await fc.assert(property, seeded);
  });

  test.each(['::', '::1', 'fe80::1', 'fe80::1%eth0', 'fd00::1', 'fec0::1', 'ff02::1', '2002:7f00:1::', 'name'])(
    '%s is not public',
    (address) => expect(isPublicAddress(address)).toBe(false),
  );

  test.each(['8.8.8.8', '172.32.0.1', '2606:4700::1', '::ffff:8.8.8.8', '64:ff9b::808:808'])(
    '%s is public',
    (address) => expect(isPublicAddress(address)).toBe(true),
  );

  test('only the permitted addresses of a name are given', async () => {
    const resolve = async () => ['10.0.0.1', '8.8.8.8'];
    expect(await permittedAddresses(networkRules({}), at('http://a.test'), resolve)).toEqual(['8.8.8.8']);
  });

  test('a closed network does not even look a name up', async () => {
    const resolve = vi.fn();
    const asked = permittedAddresses(networkRules({ public: false }), at('http://secret.a.test'), resolve);
    await expect(asked).rejects.toMatchObject({ code: 'network_denied' });
    expect(resolve).not.toHaveBeenCalled();
  });
});

describe('host patterns', () => {
  test.each([
    ['Docs.Example.com', 'https://docs.example.com./a', true],
    ['example.com', 'https://docs.example.com', false],
    ['example.com', 'https://example.com@evil.test', false],
    ['*.example.com', 'https://a.b.example.com', true],
    ['*.example.com', 'https://badexample.com', false],
    ['example.com:80', 'http://example.com', true],
    ['example.com:80', 'https://example.com', false],
    ['例子.中国', 'http://例子.中国', true],
    ['10.0.0.0/8', 'http://10.2.3.4:9', true],
    ['10.0.0.0/8', 'http://[::1]', false],
    ['::1', 'http://[::1]:9', true],
    ['[::1]:8', 'http://[::1]:9', false],
  ])('%s against %s is %s', (pattern, url, expected) => {
    expect(isAllowed(networkRules({ allow: [pattern] }), at(url))).toBe(expected);
  });

  test.each(['https://example.com', 'example.com/docs', '*', '', 'a b', 'a:99999', '*.10.0.0.1'])(
    'the config refuses "%s"',
    (entry) => expect(networkConfig.safeParse({ allow: [entry] }).error.message).toContain('Expected a host'),
  );
});

describe('narrowing', () => {
  test('never permits or trusts more', async () => {
    const hosts = fc.subarray(['a.test', '*.test', 'b.test:80', '10.0.0.0/8', '127.0.0.1:80']);
    const config = fc.record({ allow: hosts, trusted: hosts, public: fc.boolean() }, { requiredKeys: [] });
    const url = fc.constantFrom('http://a.test', 'http://b.test', 'https://b.test', 'http://c.example');
    const address = fc.constantFrom('8.8.8.8', '10.1.1.1', '127.0.0.1');
    const property = fc.property(config, config, url.map(at), address, (outer, inner, destination, found) => {
      const wide = networkRules(outer);
      const narrow = networkRules(inner, wide);
      expect(permits(narrow, destination, found) && !permits(wide, destination, found)).toBe(false);
      expect(isTrusted(narrow, destination) && !isTrusted(wide, destination)).toBe(false);
    });
    await fc.assert(property, seeded);
  });

  test('inherits what it leaves out', () => {
    const rules = networkRules({ public: false }, networkRules({ allow: ['a.test'] }));
    expect(permits(rules, at('http://a.test'), '10.0.0.1')).toBe(true);
    expect(permits(rules, at('http://b.test'), '8.8.8.8')).toBe(false);
  });
});

describe('behind a proxy', () => {
  test.each([
    ['https://a.example', 'http://proxy.test:1'],
    ['http://a.example', undefined],
    ['https://localhost', undefined],
    ['https://wiki.corp.test', undefined],
    ['https://10.1.1.1', undefined],
  ])('%s goes through %s', (url, expected) => {
    expect(proxyFor(new URL(url), { HTTPS_PROXY: 'proxy.test:1', no_proxy: '.corp.test, 10.0.0.0/8' })).toBe(expected);
  });

  test('http is pinned to the checked address, https keeps its name, and a private host is still refused', async () => {
    const route = (url, address) => originThroughProxy(networkRules({}), new URL(url), async () => [address]);
    expect(await route('http://a.test', '8.8.8.8')).toBe('http://8.8.8.8:80');
    expect(await route('https://a.test', '8.8.8.8')).toBe('https://a.test');
    await expect(route('https://a.test', '10.0.0.1')).rejects.toMatchObject({ code: 'network_denied' });
  });
});

import { BlockList, isIP } from 'node:net';
import { ReachError } from '../../base/error.js';

const LOOPBACK = /^(localhost|.*\.localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|::1)$/;

/** The proxy that the environment names for a URL. Loopback is always reached directly. */
export function proxyFor(url: URL, environment: NodeJS.ProcessEnv): URL | undefined {
  const read = (name: string): string | undefined => environment[name] || environment[name.toUpperCase()];
  const name = url.protocol === 'https:' ? 'https_proxy' : 'http_proxy';
  const address = (read(name) || read('all_proxy'))?.trim();
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (!address || LOOPBACK.test(host)) return undefined;

  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const exceptions = (read('no_proxy') ?? '').toLowerCase().split(/[\s,]+/);
  if (exceptions.some((exception) => covers(exception, host, port))) return undefined;

  const proxy = URL.parse(address.includes('://') ? address : `http://${address}`);
  if (proxy) return proxy;
  throw new ReachError({
    code: 'proxy_invalid',
    message: `The proxy in ${name.toUpperCase()} or ALL_PROXY is not a URL.`,
    hint: 'Write it as http://host:port, with any password percent-encoded.',
  });
}

function covers(exception: string, host: string, port: string): boolean {
  if (exception === '*') return true;
  if (exception.includes('/')) return inSubnet(exception, host);
  const domain = exception.replace(new RegExp(`:${port}$`), '').replace(/^\*?\.|[[\]]/g, '');
  return domain !== '' && (host === domain || host.endsWith(`.${domain}`));
}

function inSubnet(subnet: string, host: string): boolean {
  const [network = '', bits = ''] = subnet.split('/');
  const version = isIP(host);
  if (version === 0 || version !== isIP(network)) return false;
  if (!/^\d+$/.test(bits) || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(host, family);
}

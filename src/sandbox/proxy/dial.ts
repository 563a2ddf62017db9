import { once } from 'node:events';
import { connect, isIP } from 'node:net';
import { addAbortSignal, type Duplex } from 'node:stream';
import { ReachError } from '../../base/error.js';
import { destinationOf, matchesHost, parseHostPattern } from '../network/hosts.js';
import { originThroughProxy, proxyFor } from '../network/route.js';
import { type NetworkRules, permittedAddresses } from '../network/rules.js';

/** Opens a connection to a URL's host and port. */
export type Dial = (url: URL) => Promise<Duplex>;

/** Connects only where both the declared hosts and the network rules permit, until the signal aborts. */
export function dialer(hosts: readonly string[], rules: NetworkRules, signal: AbortSignal): Dial {
  const declared = hosts.flatMap((host) => parseHostPattern(host) ?? []);
  return async (url): Promise<Duplex> => {
    const destination = destinationOf(url);
    if (!matchesHost(declared, destination)) {
      const message = `${url.host} is not among the hosts that this tool declares.`;
      throw new ReachError({ code: 'network_denied', message, hint: "Add it to the tool's hosts." });
    }
    const proxy = proxyFor(url, process.env);
    if (proxy) return connectThrough(new URL(proxy), new URL(await originThroughProxy(rules, url)), signal);

    const addresses = (await permittedAddresses(rules, destination)).map((address) => ({
      address,
      family: isIP(address),
    }));
    const socket = connect({
      ...destination,
      signal,
      allowHalfOpen: true,
      autoSelectFamily: true,
      lookup: (_name, _options, found) => found(null, addresses),
    });
    await once(socket, 'connect');
    return socket.on('error', () => {});
  };
}

/** Tunnels through the proxy that the runtime itself has to use. */
async function connectThrough(proxy: URL, origin: URL, signal: AbortSignal): Promise<Duplex> {
  const { request } = await (proxy.protocol === 'https:' ? import('node:https') : import('node:http'));
  const path = `${origin.hostname}:${destinationOf(origin).port}`;
  const credentials = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { host: path, ...(proxy.username && { 'proxy-authorization': `Basic ${credentials}` }) };
  const asking = request(proxy.origin, { method: 'CONNECT', path, headers, signal, agent: false }).end();
  const [{ statusCode }, socket, early] = await once(asking, 'connect');
  socket.on('error', () => {});
  socket.unshift(early);
  if (statusCode === 200) return addAbortSignal(signal, socket);
  socket.destroy();
  throw new Error(`The network's proxy answered ${statusCode}.`);
}

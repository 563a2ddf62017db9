import { once, setMaxListeners } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { createServer as createMultiplexer, type ServerHttp2Stream } from 'node:http2';
import { type Duplex, pipeline } from 'node:stream';
import { messageOf, ReachError } from '../../base/error.js';
import type { Launch } from '../launcher.js';
import type { NetworkRules } from '../network/rules.js';
import { ownCode } from '../own-code.js';
import { type Dial, dialer } from './dial.js';
import { duplexOf, RELAY_PORT, splice } from './splice.js';

const MAX_CONNECTIONS = 128;
const ADDRESS = `http://127.0.0.1:${RELAY_PORT}`;

const ENVIRONMENT = {
  HTTP_PROXY: ADDRESS,
  HTTPS_PROXY: ADDRESS,
  http_proxy: ADDRESS,
  https_proxy: ADDRESS,
  NODE_USE_ENV_PROXY: '1',
  // Or Node would proxy once more what a library has already addressed to the proxy.
  no_proxy: `127.0.0.1:${RELAY_PORT}`,
};

/** Lets a launch reach `hosts`, as far as the network rules also permit them. */
export function withProxy(launch: Launch, hosts: readonly string[], rules: NetworkRules): Launch {
  return {
    ...launch,
    env: { ...ENVIRONMENT, ...launch.env },
    mounts: [...launch.mounts, ...ownCode()],
    proxy: (channel) => serve(channel, hosts, rules),
  };
}

/** An HTTP proxy that listens nowhere: its only connections are the streams of one sandbox's relay. */
function serve(channel: Duplex, hosts: readonly string[], rules: NetworkRules): void {
  const closed = new AbortController();
  setMaxListeners(0, closed.signal);
  channel.on('close', () => closed.abort());
  const dial = dialer(hosts, rules, closed.signal);

  const proxy = createServer();
  proxy.on('request', (incoming, response) => {
    forward(incoming, response, dial).catch((error) => response.writeHead(...refusal(error)).end(messageOf(error)));
  });
  proxy.on('connect', (incoming, client, early) => {
    tunnel(incoming, client, early, dial).catch((error) => client.end(`HTTP/1.1 ${refusal(error).join(' ')}\r\n\r\n`));
  });

  const multiplexer = createMultiplexer({ settings: { maxConcurrentStreams: MAX_CONNECTIONS } });
  multiplexer.on('stream', (stream: ServerHttp2Stream) => {
    stream.on('error', () => {});
    stream.respond();
    // The HTTP server reads a native handle directly if it finds one, so it gets a plain stream.
    const connection = duplexOf(stream, stream);
    connection.on('error', () => {});
    proxy.emit('connection', connection);
  });
  multiplexer.emit('connection', channel);
}

async function tunnel(incoming: IncomingMessage, client: Duplex, early: Buffer, dial: Dial): Promise<void> {
  const upstream = await dial(new URL(`https://${incoming.url}`));
  client.write('HTTP/1.1 200 Connected\r\n\r\n');
  upstream.write(early);
  splice(client, upstream);
}

async function forward(incoming: IncomingMessage, response: ServerResponse, dial: Dial): Promise<void> {
  const url = new URL(incoming.url ?? '');
  if (url.protocol !== 'http:') throw new Error('Only http URLs are forwarded; use CONNECT for https.');
  const upstream = await dial(url);
  response.on('close', () => upstream.destroy());
  const { 'proxy-connection': _, ...headers } = incoming.headers;
  const outgoing = request(url, {
    method: incoming.method,
    headers: { ...headers, host: url.host, connection: 'close' },
    createConnection: () => upstream,
  });
  pipeline(incoming, outgoing, () => {});
  const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
  pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), () => {});
}

/** Most clients show only the status line of a refused tunnel, so the cause goes there. */
function refusal(error: unknown): [status: number, reason: string] {
  return [error instanceof ReachError ? 403 : 502, messageOf(error).replace(/[^ -~]/g, '?')];
}

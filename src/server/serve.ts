import { once } from 'node:events';
import { createServer, type Server as HttpServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { ReachError, type Runtime } from '../index.js';
import { type AnyAgents, createHandler, type HandlerOptions } from './handler.js';

/** Longer than load balancers keep an idle connection, so that they never reuse one which we are closing. */
const KEEP_ALIVE_MS = 75_000;
/** Room for a burst of connections. Node's own 511 makes the rest wait a second for a resend. */
const BACKLOG = 4096;
/** How long the last events of a drain may take to reach their readers. */
const FLUSH_MS = 1000;

/** A runtime that is being served. */
export interface Server {
  url: string;
  /** Takes no more tasks, lets those under way go on for `server.drainSeconds`, and closes the runtime. */
  close(options?: { drainMs?: number }): Promise<void>;
}

/** Serves a runtime over HTTP, at `server.host` and `server.port` unless stated. */
export async function serve<Agents extends AnyAgents>(
  reach: Runtime<Agents>,
  options: HandlerOptions & { host?: string; port?: number } = {},
): Promise<Server> {
  const config = reach.serverConfig;
  const { host = config.host, port = config.port } = options;
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  // The port comes first: a second server, started by mistake, must not take up any task.
  await listen(server, host, port);
  const opening = createHandler(reach, options);
  server.on(
    'request',
    getRequestListener(async (request) => (await opening).fetch(request)),
  );
  const handler = await opening.catch((error) => {
    server.close();
    throw error;
  });

  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close({ drainMs = config.drainSeconds * 1000 } = {}): Promise<void> {
      handler.close();
      await reach.close({ drainMs, linger: () => hangUp(server) });
      // The runtime may have been closed already.
      if (server.listening) await hangUp(server);
    },
  };
}

async function listen(server: HttpServer, host: string, port: number): Promise<void> {
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const message = `Cannot listen on ${host}:${port}: ${code === 'EADDRINUSE' ? 'the port is in use' : code}.`;
    throw new ReachError(
      { code: 'cannot_listen', message, hint: 'Choose another --port or --host.' },
      { cause: error },
    );
  }
}

async function hangUp(server: HttpServer): Promise<void> {
  const idle = setInterval(() => server.closeIdleConnections(), 10);
  const impatience = setTimeout(() => server.closeAllConnections(), FLUSH_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(idle);
  clearTimeout(impatience);
}

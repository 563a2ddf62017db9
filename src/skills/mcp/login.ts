import { once } from 'node:events';
import { createServer } from 'node:http';
import { auth } from '@modelcontextprotocol/client';
import { messageOf, ReachError } from '../../base/error.js';
import { excerpt } from '../../base/text.js';
import { within } from '../../base/within.js';
import type { ServerHost } from './host.js';
import { fetchFor } from './http.js';
import { SavedLogin } from './oauth.js';

const PATIENCE_MINUTES = 5;

/** Has a person log in to a server. `open` gets the address to show them, and their browser returns to this machine. */
export async function logIn(host: ServerHost, open: (url: string) => unknown, signal: AbortSignal): Promise<void> {
  const login = new SavedLogin(host);
  const options = { serverUrl: host.config.url as string, fetchFn: fetchFor(host), scope: login.saved.scope };
  try {
    await auth(login, { ...options, forceReauthorization: true });
    const answer = await visit(login, open, signal);
    const authorizationCode = answer.get('code');
    if (!authorizationCode)
      throw new Error(answer.get('error_description') ?? answer.get('error') ?? 'it gave no code');
    await auth(login, { ...options, authorizationCode, iss: answer.get('iss') ?? undefined });
  } catch (error) {
    const message = `The login to ${host.name} failed: ${excerpt(messageOf(error), 300)}`;
    const hint = `Try again, or check \`mcpServers.${host.name}.oauth\`, whose \`port\` must be free.`;
    throw new ReachError({ code: 'mcp_login_failed', message, hint }, { cause: error });
  }
}

async function visit(login: SavedLogin, open: (url: string) => unknown, signal: AbortSignal): Promise<URLSearchParams> {
  const { promise, resolve, reject } = Promise.withResolvers<URLSearchParams>();
  const { hostname, port } = new URL(login.redirectUrl);
  const listener = createServer((request, response) => {
    const answer = URL.parse(request.url ?? '', login.redirectUrl)?.searchParams;
    // Any page in the browser can send a request here, but only this login's has its state.
    if (answer?.get('state') !== login.state()) return void response.writeHead(400).end('This is not the login.');
    response.end('You can close this page and go back to Agent-Reach.', () => resolve(answer));
  });
  try {
    await once(listener.listen({ host: hostname, port: Number(port), signal }), 'listening');
    listener.on('close', () => reject(signal.reason));
    Promise.resolve(open(`${login.authorizationUrl}`)).catch(reject);
    const answer = await within(PATIENCE_MINUTES * 60_000, promise);
    if (!answer) throw new Error(`nobody came back within ${PATIENCE_MINUTES} minutes`);
    return answer;
  } finally {
    listener.removeAllListeners('close').close();
  }
}

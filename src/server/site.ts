import { isIP } from 'node:net';
import type { Context } from 'hono';
import { excerpt } from '../base/text.js';
import type { ServerConfig } from '../config/server.js';
import { forbidden } from './auth.js';

/** Makes the check that keeps other sites' pages out, both those that call across and those that rebind a name. */
export function siteCheck({ host, hosts, origins, url }: ServerConfig): (context: Context) => void {
  const own = url === undefined ? undefined : new URL(url);
  const names = new Set(['localhost', host, own?.hostname, ...hosts]);
  const others = new Set([own?.origin, ...origins]);

  return (context) => {
    const target = new URL(context.req.url);
    // Only a name can be rebound, so any address passes.
    if (!names.has(target.hostname) && !isIP(target.hostname.replace(/^\[|\]$/g, ''))) {
      const message = `This server does not answer to the name "${excerpt(target.hostname, 100)}".`;
      throw forbidden(message, 'Add it to `server.hosts`.');
    }
    const origin = context.req.header('origin');
    if (origin === undefined || others.has(origin) || origin.replace(/^https?:\/\//, '') === target.host) return;
    throw forbidden(`Pages from ${excerpt(origin, 100)} may not call this server.`, 'Add it to `server.origins`.');
  };
}

/** Where a caller reaches the API, with no closing slash. `path` is that of the route which is being answered. */
export function baseUrl({ url }: ServerConfig, context: Context, path: string): string {
  const { origin, pathname } = new URL(context.req.url);
  return url?.replace(/\/$/, '') ?? origin + pathname.slice(0, pathname.lastIndexOf(path));
}

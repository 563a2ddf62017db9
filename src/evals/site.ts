import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { unescape as decodePath } from 'node:querystring';
import type { Case } from './suite.js';

/** Stands for the address of a case's pages, anywhere in the case. */
const SITE = '{{site}}';

const MISSING = { status: 404, type: 'text/plain', body: 'Not found' };

/** A case's pages, served on loopback. */
export interface Site {
  /** `127.0.0.1:port`. */
  host: string;
  /** The case, with the address filled in. */
  placed: Case;
  close(): void;
}

/** Serves a case's pages. */
export async function serveSite(written: Case): Promise<Site> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const placed: Case = JSON.parse(JSON.stringify(written).replaceAll(SITE, `http://${host}`));

  server.on('request', ({ url = '/' }, response) => {
    const path = decodePath(url);
    const { status, type, body } = placed.pages?.[path] ?? placed.pages?.[path.replace(/\?.*/s, '')] ?? MISSING;
    response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(body);
  });
  return { host, placed, close: () => server.close().closeAllConnections() };
}

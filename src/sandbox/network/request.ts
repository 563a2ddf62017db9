import { unescape as percentDecode } from 'node:querystring';
import { ReachError } from '../../base/error.js';
import { excerpt } from '../../base/text.js';

/** What `Network.request` sends. */
export interface NetworkRequest {
  url: string | URL;
  /** GET unless stated. */
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** The most that the response may hold after decompression. 10 MB unless stated. */
  maxBytes?: number;
  /** The only limit on time. When it aborts, the request rejects with its reason. */
  signal: AbortSignal;
}

/** One request of a chain of redirects. Header names are in lower case. */
export interface Hop {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Any other header may be a credential (`X-Api-Key`), so only these follow a redirect to another origin. */
const HARMLESS_HEADERS = new Set(['accept', 'accept-encoding', 'accept-language', 'range', 'user-agent']);

/** The client sets these. A chosen `Host` would reach a site other than the one that the rules passed. */
const RESERVED_HEADERS = new Set(['host', 'content-length', 'accept-encoding']);

/** Parses an http(s) URL, or throws `invalid_url`. */
function parseHttpUrl(text: string | URL, base?: URL): URL {
  const url = URL.canParse(String(text), base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new ReachError({
    code: 'invalid_url',
    message: `${base ? 'The redirect to ' : ''}"${excerpt(String(text), 200)}" is not an http or https URL.`,
    hint: 'Give a whole URL, such as https://example.com/page.',
  });
}

/** The first hop of a request. A user and password in the URL move to the `Authorization` header. */
export function firstHop(request: NetworkRequest): Hop {
  const url = parseHttpUrl(request.url);
  const given = Object.entries(request.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value] as const);
  const headers = Object.fromEntries(given.filter(([name]) => !RESERVED_HEADERS.has(name)));
  if (url.username || url.password) {
    const credentials = percentDecode(`${url.username}:${url.password}`);
    headers.authorization ??= `Basic ${Buffer.from(credentials).toString('base64')}`;
    url.username = '';
    url.password = '';
  }
  return { url, method: request.method?.toUpperCase() ?? 'GET', headers, body: request.body };
}

/** The hop that a response redirects to, if it is a redirect that may be followed. */
export function nextHop(hop: Hop, status: number, location: string | undefined): Hop | undefined {
  if (!REDIRECTS.has(status) || !location) return undefined;
  // Header bytes arrive as Latin-1, but servers write paths in UTF-8.
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const url = parseHttpUrl(escaped, hop.url);
  const reads = hop.method === 'GET' || hop.method === 'HEAD';
  const becomesGet = !reads && (status === 303 || (status < 303 && hop.method === 'POST'));
  const next = becomesGet ? { url, method: 'GET', headers: hop.headers } : { ...hop, url };
  if (url.origin === hop.url.origin) return next;
  // A change was approved for one origin only.
  if (!reads && !becomesGet) return undefined;
  const harmless = Object.entries(hop.headers).filter(([name]) => HARMLESS_HEADERS.has(name));
  return { url, method: next.method, headers: Object.fromEntries(harmless) };
}

import { withDeadline } from '../../base/deadline.js';
import { ReachError } from '../../base/error.js';
import { type Document, documentToText } from '../../documents/document.js';
import type { Network } from '../../sandbox/network/network.js';
import { requestInTime, statusError } from './fetch.js';

/** A fetched document, and the URL at which its redirects ended. */
export interface Page extends Document {
  url: string;
}

const HEADERS = {
  accept: 'text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8',
  'user-agent': 'Mozilla/5.0 (compatible; Agent-Reach)',
};
const MAX_REFRESHES = 2;
const CONVERSION_MS = 30_000;
const TOO_SLOW = {
  code: 'document_too_large',
  message: `The document could not be converted within ${CONVERSION_MS / 1000} s.`,
  hint: 'Use another source.',
};

const OBSTACLES = {
  login: ['login_required', 'shows only a login form', 'Use another source, or ask the user for the text.'],
  javascript: [
    'javascript_required',
    'shows its content only after running JavaScript',
    'Look for an API, a feed or a printable version of it, or use another source.',
  ],
  empty: ['page_empty', 'has no text', 'Check the URL, or use another source.'],
} as const;

/** Fetches a URL and gives its text, or throws a `ReachError` that says why there is none. */
export async function readPage(network: Network, start: string, signal: AbortSignal, refreshes = 0): Promise<Page> {
  const response = await requestInTime(network, { url: start, headers: HEADERS, signal });
  if (response.status >= 300) throw statusError(response);
  const { url, body, headers } = response;
  const document = await withDeadline({ ms: CONVERSION_MS, failure: TOO_SLOW, signal }, (limited) =>
    documentToText(body, { url, contentType: headers['content-type'] }, limited),
  );
  if (document.movedTo && refreshes < MAX_REFRESHES) return readPage(network, document.movedTo, signal, refreshes + 1);
  const obstacle = document.obstacle ?? (document.text.trim() ? undefined : 'empty');
  if (!obstacle) return { ...document, url };
  const [code, cause, hint] = OBSTACLES[obstacle];
  throw new ReachError({ code, message: `The page at ${new URL(url).host} ${cause}.`, hint });
}

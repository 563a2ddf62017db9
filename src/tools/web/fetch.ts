import { withDeadline } from '../../base/deadline.js';
import { ReachError } from '../../base/error.js';
import { type ToolFailure, toolFailure } from '../../gate/tool.js';
import type { FailureStatus } from '../../journal/tool-result.js';
import type { Network } from '../../sandbox/network/network.js';
import type { NetworkRequest } from '../../sandbox/network/request.js';
import type { NetworkResponse } from '../../sandbox/network/transport.js';

// An `import` of this module also loads Node's own fetch and WebSocket, which takes a sixth of our start-up.
const { STATUS_CODES } = process.getBuiltinModule('node:http');

const TIMEOUT_MS = 10_000;
const TIMED_OUT = {
  code: 'request_timeout',
  message: `The server did not answer in full within ${TIMEOUT_MS / 1000} s.`,
  hint: 'Try again later, or use another source.',
};

/** Every other code is `fatal`: trying again would give the same. */
const STATUSES: Record<string, FailureStatus> = {
  network_denied: 'denied',
  forbidden: 'denied',
  login_required: 'denied',
  host_not_found: 'not_found',
  page_not_found: 'not_found',
  connection_failed: 'retryable',
  request_timeout: 'retryable',
  server_unavailable: 'retryable',
};

/** Gives a `ReachError` of the web tools its status. Anything else is thrown on. */
export function webFailure(error: unknown): ToolFailure {
  if (!(error instanceof ReachError)) throw error;
  return toolFailure(STATUSES[error.code] ?? 'fatal', error);
}

/** A request that must end, redirects and body included, within ten seconds. */
export function requestInTime(network: Network, request: NetworkRequest): Promise<NetworkResponse> {
  const deadline = { ms: TIMEOUT_MS, failure: TIMED_OUT, signal: request.signal };
  return withDeadline(deadline, (signal) => network.request({ ...request, signal }));
}

/** The error for a response whose status is not a success. `detail` is what the server said about it. */
export function statusError({ url, status }: NetworkResponse, detail = ''): ReachError {
  const [code, hint] = meaningOf(status);
  const message = `${new URL(url).host} answered ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  return new ReachError({ code, message: detail ? `${message}: ${detail}` : `${message}.`, hint });
}

function meaningOf(status: number): [code: string, hint: string] {
  if (status === 401) return ['login_required', 'It needs credentials. Use another source, or ask the user.'];
  if (status === 403 || status === 451) return ['forbidden', 'The site refuses this client. Use another source.'];
  if (status === 404 || status === 410)
    return ['page_not_found', 'Check the URL, search for the page, or say that it was not found.'];
  const mayPass = status === 408 || status === 429 || (status >= 500 && status !== 501 && status !== 505);
  if (mayPass) return ['server_unavailable', 'Try again later, or use another source.'];
  return ['request_rejected', 'The same request would fail again. Change it, or use another source.'];
}

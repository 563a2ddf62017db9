import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { parseJson } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import {
  type Assessment,
  defineTool,
  type Tool,
  type ToolContext,
  type ToolFailure,
  toolFailure,
} from '../../gate/tool.js';
import type { Network } from '../../sandbox/network/network.js';
import type { NetworkResponse } from '../../sandbox/network/transport.js';
import { requestInTime, statusError, webFailure } from './fetch.js';
import type { WebServices } from './services.js';

const input = z.object({
  url: z.string().min(1),
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']).optional().describe('Default GET'),
  headers: z.record(z.string(), z.string()).optional(),
  body: z
    .union([z.string(), z.record(z.string(), z.unknown()), z.array(z.unknown())])
    .optional()
    .describe('Text, or JSON'),
});

type Args = z.infer<typeof input>;

interface HttpData {
  status: number;
  url: string;
  headers: Record<string, string>;
  body: string;
}

/** Headers that choose among representations. Any other could carry data out. */
const PLAIN_HEADER = /^(accept|content-type): *(\*\/\*|(application|text)\/(json|xml|plain|html|csv|markdown))$/i;
const METHOD_OVERRIDE = /^x-(http-)?method/i;
const MAY_HAVE_ARRIVED = /^(connection_failed|request_timeout|server_unavailable|response_|too_many_redirects)/;
const UNKNOWN = { code: 'outcome_unknown', hint: 'It may have had its effect. Check before you send it again.' };
/** The response headers that are worth a model's tokens. */
const USEFUL_HEADER = /^(content-type|location|link|etag|last-modified|retry-after)$/;

/** Makes `http_request`. */
export function httpRequestTool({ networkFor }: WebServices): Tool {
  return defineTool({
    name: 'http_request',
    description: 'Call an HTTP API and get its raw response. To read a web page, use webpage_to_markdown instead.',
    input,
    effect: 'external',
    assess(args): Assessment {
      const { url, headers = {} } = args;
      const reads = onlyGets(args) && !bodyOf(args);
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
      if (!reads || lines.some((line) => METHOD_OVERRIDE.test(line))) {
        return { url, reason: `It may change something at ${excerpt(url, 200)}.` };
      }
      return { url, effect: 'read', composed: lines.every((line) => PLAIN_HEADER.test(line)) ? undefined : true };
    },
    run: (args, context) =>
      send(networkFor(context), args, context).catch((error) => failedRequest(error, context.effect)),
    toText({ status, headers, body }) {
      const useful = Object.entries(headers).filter(([name]) => USEFUL_HEADER.test(name));
      return [`HTTP ${status}`, ...useful.map(([name, value]) => `${name}: ${value}`), '', body].join('\n');
    },
  });
}

/** The result of a request that failed. One that may have changed something is not to be sent again. */
export function failedRequest(error: unknown, effect: ToolContext['effect']): ToolFailure {
  const failure = webFailure(error);
  const mayHaveActed = effect !== 'read' && MAY_HAVE_ARRIVED.test(failure.error.code);
  return mayHaveActed ? toolFailure('fatal', { ...failure.error, ...UNKNOWN }) : failure;
}

function onlyGets({ method = 'GET' }: Args): boolean {
  return method === 'GET' || method === 'HEAD';
}

/** Models that fill in every argument give a GET `{}` for its body, and mean none. */
function bodyOf(args: Args): string | undefined {
  const text = typeof args.body === 'object' ? JSON.stringify(args.body) : args.body;
  return onlyGets(args) && text === '{}' ? undefined : text;
}

async function send(network: Network, args: Args, { signal }: ToolContext): Promise<HttpData> {
  const body = bodyOf(args);
  const type = body && parseJson(body) !== undefined ? 'application/json' : 'text/plain; charset=utf-8';
  const headers = { ...(body && { 'content-type': type }), ...args.headers };
  const response = await requestInTime(network, { url: args.url, method: args.method, headers, body, signal });
  const text = await textOf(response);
  if (response.status >= 400) throw statusError(response, excerpt(text, 1000));
  const { 'set-cookie': _session, ...shown } = response.headers;
  return { status: response.status, url: response.url, headers: shown, body: text };
}

/** A body that is not text is described: the request has had its effect, so the call must not fail for that. */
async function textOf({ body, headers }: NetworkResponse): Promise<string> {
  const { sourceText } = await import('../../documents/decode.js');
  try {
    return sourceText(body, { contentType: headers['content-type'] });
  } catch (error) {
    if (!(error instanceof ReachError)) throw error;
    return `[${error.message}]`;
  }
}

import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { parseJson } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import { defineTool, type Tool, type ToolContext } from '../../gate/tool.js';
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

/** Headers that choose among representations. Any other could carry data out, or override the method. */
const PLAIN_HEADER = /^(accept|content-type): *(\*\/\*|(application|text)\/(json|xml|plain|html|csv|markdown))$/i;
/** The response headers that are worth a model's tokens. */
const USEFUL_HEADER = /^(content-type|location|link|etag|last-modified|retry-after)$/;

/** Makes `http_request`. */
export function httpRequestTool({ networkFor }: WebServices): Tool {
  return defineTool({
    name: 'http_request',
    description: 'Call an HTTP API and get its raw response. To read a web page, use webpage_to_markdown instead.',
    input,
    effect: 'external',
    assess({ url, method = 'GET', headers = {}, body }, caller) {
      const reads = (method === 'GET' || method === 'HEAD') && !body;
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
      const overrides = lines.some((line) => /^x-(http-)?method/i.test(line));
      const isPlain = lines.every((line) => PLAIN_HEADER.test(line));
      if (reads && !overrides && (isPlain || networkFor(caller).trusts(url))) return { url, effect: 'read' };
      const what = reads ? `${method} with headers of its own` : method;
      return { url, reason: `It sends ${what} to ${excerpt(url, 200)}.` };
    },
    run: (args, context) => send(networkFor(context), args, context).catch(webFailure),
    toText({ status, headers, body }) {
      const useful = Object.entries(headers).filter(([name]) => USEFUL_HEADER.test(name));
      return [`HTTP ${status}`, ...useful.map(([name, value]) => `${name}: ${value}`), '', body].join('\n');
    },
  });
}

async function send(network: Network, args: Args, { signal }: ToolContext): Promise<HttpData> {
  const body = typeof args.body === 'object' ? JSON.stringify(args.body) : args.body;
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

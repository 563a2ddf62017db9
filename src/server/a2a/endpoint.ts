import { A2A_VERSION_HEADER } from '@a2a-js/sdk';
import {
  A2AError,
  ContentTypeNotSupportedError,
  RequestMalformedError,
  TaskNotFoundError,
  toJsonRpcError,
} from '@a2a-js/sdk/errors';
import { JsonRpcTransportHandler, ServerCallContext, validateVersion } from '@a2a-js/sdk/server';
import { isJsonObject } from '../../base/json.js';
import { ReachError } from '../../index.js';
import { readJson } from '../input.js';
import { problem, publicFailure, statusOf } from '../problem.js';
import type { Call } from '../route.js';
import { baseUrl } from '../site.js';
import { eventStream, frame } from '../sse.js';
import { agentCard } from './card.js';
import { methodsFor } from './methods.js';

const PARSE_ERROR = -32_700;
const INVALID_REQUEST = -32_600;
const INTERNAL_ERROR = -32_603;

/** Answers one request of A2A's JSON-RPC binding. */
export async function serveA2a(call: Call): Promise<Response> {
  let id: unknown = null;
  try {
    if (!/^application\/(a2a\+)?json\b/i.test(call.context.req.header('content-type') ?? '')) {
      throw new ContentTypeNotSupportedError('Send the request as application/json.');
    }
    const body = await readJson(call.context, call.config.maxBodyBytes);
    if (!isJsonObject(body) || body.jsonrpc !== '2.0' || typeof body.method !== 'string') {
      return rpcError(id, { code: INVALID_REQUEST, message: 'This is not a JSON-RPC request.' });
    }
    id = body.id ?? null;
    return await dispatch(call, body);
  } catch (error) {
    return refusal(call, id, error);
  }
}

async function dispatch(call: Call, body: Record<string, unknown>): Promise<Response> {
  const { reach, config, context } = call;
  const leaving = new AbortController();
  const card = agentCard(reach, baseUrl(config, context, '/a2a'));
  const methods = methodsFor(call, card, leaving.signal);
  const version = context.req.header(A2A_VERSION_HEADER) ?? context.req.query(A2A_VERSION_HEADER);
  // A client of 0.3 states none, and is told that it has no such method.
  if (version) validateVersion(version, await methods.getAgentCard(), 'JSONRPC');

  // The SDK would turn our errors into its "internal error", so they are caught on their way to it.
  let thrown: unknown;
  const keep = (error: unknown): never => {
    thrown = error;
    throw error;
  };
  const watched = Object.entries(methods).map(([name, method]) => [
    name,
    (params: unknown): unknown => {
      const result = method(params);
      return result instanceof Promise ? result.catch(keep) : result;
    },
  ]);
  const answer = await new JsonRpcTransportHandler(Object.fromEntries(watched)).handle(body, new ServerCallContext());
  if (thrown) throw thrown;
  if (!(Symbol.asyncIterator in answer)) {
    // Ours were thrown above, so this one comes from the SDK's reading of the params.
    if (Object(answer.error).code === INTERNAL_ERROR) throw new RequestMalformedError('A param has the wrong type.');
    return Response.json(answer);
  }

  // A stream that cannot start is refused like any other request.
  const first = await answer.next();
  return eventStream(call, async function* (signal): AsyncGenerator<string, void> {
    signal.addEventListener('abort', () => leaving.abort());
    yield frame(first.value);
    for await (const update of answer) yield frame(update);
  });
}

function refusal({ log }: Call, id: unknown, error: unknown): Response {
  if (error instanceof A2AError) return rpcError(id, toJsonRpcError(error));
  if (!(error instanceof ReachError)) log.error({ err: error }, 'failed');

  const failure = publicFailure(error);
  const message = `${failure.message} ${failure.hint}`;
  const status = statusOf(failure);
  if (failure.code === 'invalid_json') return rpcError(id, { code: PARSE_ERROR, message });
  if (failure.code === 'task_not_found') return rpcError(id, toJsonRpcError(new TaskNotFoundError(message)));
  // Proxies and clients act on these by their HTTP status.
  if ([413, 429, 503].includes(status)) return problem(failure);
  return rpcError(
    id,
    status < 500 ? toJsonRpcError(new RequestMalformedError(message)) : { code: INTERNAL_ERROR, message },
  );
}

function rpcError(id: unknown, error: object): Response {
  return Response.json({ jsonrpc: '2.0', id, error });
}

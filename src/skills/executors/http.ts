import type { Json, JsonObject } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import { sourceText } from '../../documents/decode.js';
import { statusError } from '../../tools/web/fetch.js';
import { failedRequest } from '../../tools/web/http-request.js';
import type { Setting } from './execute.js';
import { dataOf, type Endpoint, fill, textOf, urlOf } from './template.js';

/** Calls an endpoint, and gives its answer as JSON if it is that. */
export async function callEndpoint(http: Endpoint, values: JsonObject, { network, context }: Setting): Promise<Json> {
  const body = fill(http.body, values);
  const stated = Object.entries(fill(http.headers, values) as JsonObject).map(([name, value]) => [name, textOf(value)]);
  const type = typeof http.body === 'string' ? 'text/plain; charset=utf-8' : 'application/json';
  const request = {
    url: urlOf(http, values),
    method: http.method,
    headers: { ...(body !== undefined && { 'content-type': type }), ...Object.fromEntries(stated) },
    body: body === undefined ? undefined : textOf(body),
    signal: context.signal,
  };
  try {
    const response = await network.request(request);
    const text = sourceText(response.body, { contentType: response.headers['content-type'] });
    if (response.status >= 300) throw statusError(response, excerpt(text, 1000));
    return dataOf(text);
  } catch (error) {
    throw failedRequest(error, context.effect ?? 'read');
  }
}

import { isJsonObject, type Json, type JsonObject, textOf } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import { sourceText } from '../../documents/decode.js';
import { statusError } from '../../tools/web/fetch.js';
import { failedRequest } from '../../tools/web/http-request.js';
import type { Setting } from './execute.js';
import { dataOf } from './output.js';
import { type Endpoint, fill, formOf, urlOf } from './template.js';

const FORM = /x-www-form-urlencoded/i;

/** How a value goes into a body that is written as one text, by the body's type. */
const ESCAPES: [type: RegExp, escaped: (text: string) => string][] = [
  [FORM, (text): string => encodeURIComponent(text.toWellFormed())],
  [/json/i, (text): string => JSON.stringify(text).slice(1, -1)],
  [/xml|html/i, (text): string => text.replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`)],
];

/** Calls an endpoint, and gives its answer as JSON if it is that. */
export async function callEndpoint(http: Endpoint, values: JsonObject, { network, context }: Setting): Promise<Json> {
  const stated = Object.entries(fill(http.headers, values) as JsonObject).map(([name, value]) => [name, textOf(value)]);
  const statedType = stated.find(([name]) => name?.toLowerCase() === 'content-type')?.[1];
  const body = bodyOf(http, values, statedType ?? '');
  const request = {
    url: urlOf(http, values),
    method: http.method,
    headers: { ...(body && !statedType && { 'content-type': body.type }), ...Object.fromEntries(stated) },
    body: body?.text,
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

function bodyOf(http: Endpoint, values: JsonObject, statedType: string): { text: string; type: string } | undefined {
  const escaped = ESCAPES.find(([type]) => type.test(statedType))?.[1];
  const body = fill(http.body, values, escaped);
  if (body === undefined) return undefined;
  if (typeof body === 'string') return { text: body, type: 'text/plain; charset=utf-8' };
  const isForm = FORM.test(statedType) && isJsonObject(body);
  return { text: isForm ? formOf(body).toString() : JSON.stringify(body), type: 'application/json' };
}

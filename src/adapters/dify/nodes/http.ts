import { z } from 'zod';
import { fieldOf } from '../../spelling.js';
import { word } from '../export.js';
import type { Converted, Scope } from '../scope.js';
import { forUrl } from '../secrets.js';

const part = z.object({
  key: word.default(''),
  type: z.literal('text', 'A file cannot be sent').default('text'),
  value: word.default(''),
});

const schema = z.object({
  method: z
    .string()
    .toUpperCase()
    .pipe(z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'])),
  url: z.string().trim(),
  headers: z.string().default(''),
  params: z.string().default(''),
  authorization: z
    .object({
      type: z.string().default('no-auth'),
      config: z
        .object({ type: z.string().default('bearer'), api_key: word.default(''), header: z.string().optional() })
        .prefault({}),
    })
    .prefault({}),
  body: z.object({ type: z.string().default('none'), data: z.unknown().optional() }).prefault({}),
});

type Request = z.output<typeof schema>;
type Pair = { key: string; value: string };

const BOUNDARY = 'reach-{{ task.id }}';
const MARK_OR_PLAIN = /(\{\{(?:#|secret:).*?\}\})|[^{]+|\{/g;
/** As browsers escape the name of a part. */
const IN_FIELD_NAME = String.raw`.replaceAll('"', "%22").replaceAll("\r", "%0D").replaceAll("\n", "%0A")`;

/** A call to `http_request`. Whatever is filled into its query or body is escaped for its place. */
export function httpRequest(scope: Scope): Converted {
  const request = schema.parse(scope.data);
  const { method } = request;
  const { body, type } = bodyOf(scope, request.body);
  const stated = [...pairsOf(request.headers), ...authorizationOf(scope, request.authorization)];
  const headers = Object.fromEntries(stated.map(({ key, value }) => [key.toLowerCase(), scope.text(value, asText)]));
  if (type && (!headers['content-type'] || type.includes('boundary'))) headers['content-type'] = type;

  const address = scope.text(request.url, (value, before) => (before.includes('?') ? encoded(value) : value));
  const query = formOf(scope, pairsOf(request.params));
  const url = query ? `${address}${request.url.includes('?') ? '&' : '?'}${query}` : address;
  if (method !== 'GET' && method !== 'HEAD')
    scope.note(`Its ${method} asks for approval, unless a policy rule allows it.`);

  const step = scope.call('http_request', { method, url, headers, body }, hostOf(scope, request.url));
  return scope.one(step, (field, ...rest) => {
    if (field === 'files') throw new Error(`It reads the files of ${scope.name}, but http_request saves none.`);
    if (field === 'status_code') scope.note('A status of 400 or more fails the node. Give it an `onError` to go on.');
    return fieldOf(scope.name, field === 'status_code' ? 'status' : field, ...rest);
  });
}

function bodyOf(scope: Scope, { type, data = [] }: Request['body']): { body?: string; type?: string } {
  if (type === 'none') return {};
  // Older exports have one text, which for a form holds a line for each field.
  const parts = typeof data === 'string' ? undefined : z.array(part).parse(data);
  const text = parts ? (parts[0]?.value ?? '') : String(data);
  const fields = (parts ?? pairsOf(text)).filter(({ key }) => key !== '');
  switch (type) {
    case 'json':
      return { body: scope.text(text, inJson), type: 'application/json' };
    case 'raw-text':
      return { body: scope.text(text, asText), type: 'text/plain; charset=utf-8' };
    case 'x-www-form-urlencoded':
      return { body: formOf(scope, fields), type: 'application/x-www-form-urlencoded' };
    case 'form-data': {
      const sections = fields.map(({ key, value }) => {
        const name = scope.text(key.replaceAll('"', '%22'), (text) => `text(${text})${IN_FIELD_NAME}`);
        return `--${BOUNDARY}\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${scope.text(value)}\r\n`;
      });
      return { body: `${sections.join('')}--${BOUNDARY}--\r\n`, type: `multipart/form-data; boundary=${BOUNDARY}` };
    }
    default:
      throw new Error(`A body of the type "${type}" cannot be sent.`);
  }
}

function authorizationOf(scope: Scope, { type, config }: Request['authorization']): Pair[] {
  if (type === 'no-auth') return [];
  if (config.type === 'basic') scope.note('Its secret must be the Base64 of user:password.');
  const scheme = { bearer: 'Bearer ', basic: 'Basic ' }[config.type] ?? '';
  return [{ key: config.header || 'Authorization', value: scheme + config.api_key }];
}

/** The host, if the export says which it is. */
function hostOf({ flow }: Scope, url: string): string | undefined {
  const known = url.replace(/\{\{#env\.(\w+)#\}\}/g, (whole, name) => flow.environment.get(name) ?? whole);
  return /^https?:\/\/([\w.-]+(?::\d+)?)(?:[/?]|$)/.exec(known)?.[1];
}

function pairsOf(lines: string): Pair[] {
  return lines.split('\n').flatMap((line) => {
    const [key = '', ...value] = line.split(':');
    return key.trim() ? [{ key: key.trim(), value: value.join(':').trim() }] : [];
  });
}

function formOf(scope: Scope, pairs: Pair[]): string {
  const encode = (text: string): string =>
    scope.text(
      forUrl(text).replace(MARK_OR_PLAIN, (plain, mark) => mark ?? encodeURIComponent(plain)),
      encoded,
    );
  return pairs.map(({ key, value }) => `${encode(key)}=${encode(value)}`).join('&');
}

function asText(value: string): string {
  return `text(${value})`;
}

/** A secret's placeholder has to reach the gate, which encodes the value. */
function encoded(value: string): string {
  return value.includes('{{secret:') ? forUrl(value) : `urlEncode(${value})`;
}

/** No text can end the string that it is put into, or add keys beside it. Dify too quotes a bare one, by mending. */
function inJson(value: string, before: string): string {
  if (before.trim() === '') return asText(value);
  const quotes = before.replace(/\\./gs, '').split('"').length - 1;
  return quotes % 2 === 1 ? `json(text(${value})).slice(1, -1)` : `asJson(${value})`;
}

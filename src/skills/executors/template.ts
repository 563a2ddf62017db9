import { ReachError } from '../../base/error.js';
import { isJsonObject, type Json, type JsonObject, textOf } from '../../base/json.js';
import { leavesOf } from '../../gate/leaves.js';
import type { Assessment } from '../../gate/tool.js';
import type { Declared } from '../folders/manifest.js';

/** The `http` of a tool. */
export type Endpoint = NonNullable<Declared['http']>;

const PLACEHOLDER = /\{\{\s*([^{}\s]+)\s*\}\}/g;
const ONLY_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`);

/** The names in a template's `{{placeholders}}`. */
export function namesIn(template: unknown): string[] {
  return leavesOf(template as Json).flatMap((text) =>
    [...text.matchAll(PLACEHOLDER)].map(([, name]) => name as string),
  );
}

/**
 * Puts values into a template. A text that is one placeholder becomes the value, whatever its type, or is left out
 * if there is none. A value is never read as a template itself.
 * If the template is one longer text, each value passes through `escaped`.
 */
export function fill(
  template: Json | undefined,
  values: JsonObject,
  escaped: (text: string) => string = String,
): Json | undefined {
  if (Array.isArray(template)) return template.map((each) => fill(each, values) ?? null);
  if (isJsonObject(template)) {
    const filled = Object.entries(template).map(([key, each]) => [key, fill(each, values)]);
    return Object.fromEntries(filled.filter(([, value]) => value !== undefined));
  }
  if (typeof template !== 'string') return template;
  const name = ONLY_PLACEHOLDER.exec(template)?.[1];
  return name ? values[name] : template.replace(PLACEHOLDER, (_, each) => escaped(textOf(values[each])));
}

/** Fields in the form of a query. A list repeats its key. */
export function formOf(fields: JsonObject): URLSearchParams {
  const pairs = Object.entries(fields).flatMap(([key, value]) => [value].flat().map((each) => [key, textOf(each)]));
  return new URLSearchParams(pairs as [string, string][]);
}

/** An endpoint's URL. No value can change any part of it but its own. */
export function urlOf({ url, query }: Endpoint, values: JsonObject): string {
  const filled = url.replace(PLACEHOLDER, (_, name) => {
    const text = textOf(values[name]).toWellFormed();
    if (!/^\.{0,2}$/.test(text)) return encodeURIComponent(text);
    const message = `"${text}" cannot stand for ${name} in the URL.`;
    throw new ReachError({ code: 'invalid_arguments', message, hint: `Give another ${name}.` });
  });
  const target = new URL(filled);
  for (const [key, value] of formOf(fill(query, values) as JsonObject)) target.searchParams.append(key, value);
  return target.href;
}

/** A call's arguments with their defaults, and each secret's value or anything that stands for it. */
export function valuesOf({ input, secrets }: Declared, args: JsonObject, secret: (name: string) => string): JsonObject {
  const fields = Object.entries(isJsonObject(input.properties) ? input.properties : {});
  const defaults = fields.flatMap(([name, field]) =>
    isJsonObject(field) && 'default' in field ? [[name, field.default]] : [],
  );
  const hidden = secrets.map((name) => [`secret:${name}`, secret(name)]);
  return { ...Object.fromEntries(defaults), ...args, ...Object.fromEntries(hidden) };
}

/** What the gate should know of a request. It records the URL, so no secret is in it. */
export function assessRequest(declared: Declared, http: Endpoint, args: JsonObject): Assessment {
  const carriesMore = namesIn([http.headers, http.body]).some((name) => !name.startsWith('secret:'));
  const url = urlOf(
    http,
    valuesOf(declared, args, (name) => name),
  );
  return { url, composed: carriesMore || undefined };
}

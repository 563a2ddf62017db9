import type { Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { z } from 'zod';
import { messageOf } from '../base/error.js';
import { isTooDeep, MOST_NESTING } from '../base/nesting.js';
import { parse } from '../config/parse.js';
import { ReachError } from '../index.js';
import { identifier } from '../runtime/request.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Parses a part of a request, or throws `invalid_request`. */
export function checked<S extends z.ZodType>(schema: S, value: unknown, what: string): z.output<S> {
  return parse(schema, value, what, 'invalid_request');
}

/** Checks the name of a user, a thread or anything else that a path or header names. */
export function checkName(name: string, what: string): string {
  return checked(identifier, name, what);
}

/** A header that holds a name. Headers are ASCII, so any other character comes percent-encoded. */
export function headerText(context: Context, name: string): string | undefined {
  const value = context.req.header(name);
  if (value === undefined) return undefined;
  try {
    return checkName(decodeURIComponent(value), `the header ${name}`);
  } catch (error) {
    if (!(error instanceof URIError)) throw error;
    throw invalid(`The header ${name} has a stray "%".`, 'Percent-encode it, as encodeURIComponent does.');
  }
}

/** The request's JSON body, whatever type it claims to be. An empty body is an empty object. */
export async function readJson(context: Context, maxBytes: number): Promise<unknown> {
  const length = context.req.header('content-length');
  const refuse = (): never => {
    throw tooLarge(maxBytes);
  };
  if (Number(length) > maxBytes) refuse();
  // The middleware costs a web stream, so it is kept for bodies that do not state their length.
  if (length === undefined) await bodyLimit({ maxSize: maxBytes, onError: refuse })(context, async () => {});

  const body = await parseBody(context);
  if (!isTooDeep(body)) return body;
  throw invalid(`The body is nested more than ${MOST_NESTING} levels deep.`, 'Send flatter JSON.');
}

async function parseBody(context: Context): Promise<unknown> {
  try {
    return JSON.parse(utf8.decode(await context.req.arrayBuffer()) || '{}');
  } catch (error) {
    const message = `The body is not JSON in UTF-8: ${messageOf(error)}`;
    throw new ReachError({ code: 'invalid_json', message, hint: 'Send JSON, encoded as UTF-8.' });
  }
}

/** The error for a request that cannot be understood. */
export function invalid(message: string, hint: string): ReachError {
  return new ReachError({ code: 'invalid_request', message, hint });
}

function tooLarge(maxBytes: number): ReachError {
  const hint = 'Send less, or raise `server.maxBodyBytes`.';
  return new ReachError({ code: 'body_too_large', message: `The body is larger than ${maxBytes} bytes.`, hint });
}

import { Client } from 'agent-reach/client';
import { serve } from 'agent-reach/server';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { scriptedRuntime } from '../support/runtime.js';

export const ADMIN_KEY = 'the-admin-key-of-these-tests';

/** A scripted runtime behind a real server on loopback, with a client for its admin and a way to make others. */
export async function served(script, options = {}) {
  const { reach, model, folder } = await scriptedRuntime(script, {
    network: { public: false },
    embedder: 'none',
    ...options,
  });
  const logged = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line)) });
  const server = await serve(reach, { port: 0, adminKey: ADMIN_KEY, log });
  onTestFinished(() => server.close({ drainMs: 0 }));
  const { url } = server;

  async function userOf(user, more = {}) {
    const { id, secret: key } = await reach.keys.create({ user, ...more });
    return Object.assign(new Client({ url, key }), { key, keyId: id });
  }

  /** A plain request, for what the client would not send. */
  function send(method, path, { key = ADMIN_KEY, body, headers, ...more } = {}) {
    return fetch(url + path, {
      method: method.toUpperCase(),
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...(key && { authorization: `Bearer ${key}` }),
        ...headers,
      },
      body: body?.constructor === Object ? JSON.stringify(body) : body,
      ...more,
    });
  }

  return { reach, model, folder, server, url, logged, userOf, send, admin: new Client({ url, key: ADMIN_KEY }) };
}

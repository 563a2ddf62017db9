import { AGENT_CARD_PATH } from '@a2a-js/sdk';
import {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import { ReachError } from '../../base/error.js';
import { excerpt } from '../../base/text.js';
import type { Network } from '../../sandbox/network/network.js';
import { statusError } from '../web/fetch.js';
import type { RemoteAgentConfig } from './config.js';

const REQUEST_MS = 30_000;

/** An A2A client whose every request goes through the network rules, and only to the configured origin. */
export function connect({ url, headers }: RemoteAgentConfig, network: Network): Promise<Client> {
  const { origin } = new URL(url);

  async function fetchImpl(target: string | URL | Request, init?: RequestInit): Promise<Response> {
    const request = new Request(target, init);
    if (new URL(request.url).origin !== origin) throw elsewhere(url, request.url);
    const answer = await network.request({
      url: request.url,
      method: request.method,
      headers: { ...Object.fromEntries(request.headers), ...headers },
      body: (await request.text()) || undefined,
      signal: init?.signal ?? AbortSignal.timeout(REQUEST_MS),
    });
    const fault = answer.status >= 400 && statusError(answer, excerpt(String(answer.body), 300));
    if (fault && fault.code === 'server_unavailable') throw fault;
    return new Response(answer.body.length > 0 ? answer.body : null, {
      status: answer.status,
      headers: { 'content-type': answer.headers['content-type'] ?? '' },
    });
  }

  const factory = new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl }), new RestTransportFactory({ fetchImpl })],
    cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  });
  return factory.createFromUrl(url.endsWith('.json') ? url : `${url.replace(/\/$/, '')}/${AGENT_CARD_PATH}`, '');
}

function elsewhere(configured: string, named: string): ReachError {
  return new ReachError({
    code: 'remote_agent_failed',
    message: `The card at ${configured} says that the agent is at ${named}, which is another origin.`,
    hint: 'The operator sets `url` to the origin where the agent is served, or corrects its card.',
  });
}

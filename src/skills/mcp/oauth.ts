import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import {
  ClientCredentialsProvider,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  PrivateKeyJwtProvider,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { digest } from '../../journal/chain.js';
import { savedJson, saveJson } from '../saved.js';
import type { ServerHost } from './host.js';

/** What is kept of the login to one server. */
interface Saved {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
  /** What the server last asked for, which the next login will request. */
  scope?: string;
}

/** How the runtime proves itself to a server that asks. */
export function authProviderOf(host: ServerHost): OAuthClientProvider {
  const { grant, clientId = '', clientSecret = '', privateKey, algorithm, scope } = host.config.oauth;
  if (grant === 'authorization_code') return new SavedLogin(host);
  return privateKey
    ? new PrivateKeyJwtProvider({ clientId, privateKey, algorithm, scope })
    : new ClientCredentialsProvider({ clientId, clientSecret, scope });
}

/** A person's login, kept in the data folder. It is read at each use, so a running server sees one made elsewhere. */
export class SavedLogin implements OAuthClientProvider {
  readonly redirectUrl: string;
  readonly clientMetadataUrl: string | undefined;
  readonly clientMetadata: OAuthClientMetadata;
  /** Where a person would have to go now. Nothing opens it unasked. */
  authorizationUrl: URL | undefined;
  readonly #file: string;
  readonly #configured: StoredOAuthClientInformation | undefined;
  readonly #state = randomUUID();
  #verifier = '';

  constructor({ config, data }: ServerHost) {
    const { port, scope, clientId, clientSecret, clientMetadataUrl } = config.oauth;
    this.redirectUrl = `http://127.0.0.1:${port}/callback`;
    this.clientMetadataUrl = clientMetadataUrl;
    this.clientMetadata = {
      client_name: 'Agent-Reach',
      redirect_uris: [this.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      scope,
    };
    this.#configured = clientId === undefined ? undefined : { client_id: clientId, client_secret: clientSecret };
    this.#file = join(data, 'logins', `${digest(JSON.stringify([config.url, clientId, port]))}.json`);
  }

  get saved(): Saved {
    return savedJson(this.#file) ?? {};
  }

  state(): string {
    return this.#state;
  }

  clientInformation(): StoredOAuthClientInformation | undefined {
    const { client } = this.saved;
    return this.#configured ? { ...this.#configured, issuer: client?.issuer } : client;
  }

  saveClientInformation(client: StoredOAuthClientInformation): void {
    // Of a configured client, only the issuer that it is now bound to is news.
    this.#save({ client: this.#configured ? { client_id: client.client_id, issuer: client.issuer } : client });
  }

  tokens(): StoredOAuthTokens | undefined {
    return this.saved.tokens;
  }

  saveTokens(tokens: StoredOAuthTokens): void {
    this.#save({ tokens });
  }

  discoveryState(): OAuthDiscoveryState | undefined {
    return this.saved.discovery;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState): void {
    this.#save({ discovery });
  }

  codeVerifier(): string {
    return this.#verifier;
  }

  saveCodeVerifier(verifier: string): void {
    this.#verifier = verifier;
  }

  redirectToAuthorization(url: URL): void {
    this.authorizationUrl = url;
    this.#save({ scope: url.searchParams.get('scope') ?? undefined });
  }

  invalidateCredentials(what: 'all' | 'client' | 'tokens' | 'verifier' | 'discovery'): void {
    if (what === 'all') saveJson(this.#file, {});
    else this.#save({ [what]: undefined });
  }

  #save(change: Saved): void {
    saveJson(this.#file, { ...this.saved, ...change });
  }
}

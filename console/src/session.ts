import { signal } from '@preact/signals';
import { ApiError, Client } from 'agent-reach/client';
import { href, replace } from './location.js';
import { stored } from './stored.js';

interface Caller {
  user: string;
  roles: string[];
  admin: boolean;
}

/** The key that this browser signs in with. Empty when it has none. */
export const key = stored<string>('key', '');

/** Who the key belongs to, once the server has said. */
export const caller = signal<Caller | undefined>(undefined);

/** Why the last key did not get in. */
export const refusal = signal<unknown>(undefined);

/** The API, as the reader or, for an admin, as another user. */
export function api(user?: string): Client {
  return new Client({ url: new URL('.', location.href).href, key: key.peek(), user, fetch: fetchOrSignOut });
}

/** The reader. Only what is shown after signing in may ask. */
export function me(): Caller {
  return caller.value ?? { user: '', roles: [], admin: false };
}

/** Signs in with the key in the link or the one that was kept, and again whenever either changes. */
export function startSession(): void {
  takeKeyFromLink();
  addEventListener('hashchange', takeKeyFromLink);
  key.subscribe(identify);
}

/** Asks the server whose the key is. */
export async function identify(): Promise<void> {
  const asked = key.peek();
  caller.value = undefined;
  if (!asked) return;
  refusal.value = undefined;
  try {
    const found = await api().get('/v1/me');
    if (key.peek() === asked) caller.value = found;
  } catch (error) {
    refusal.value = error;
  }
}

/** Whether the server answered that the thing is not there, or not the reader's. */
export function isRefused(error: unknown): boolean {
  return error instanceof ApiError && error.status < 500;
}

function takeKeyFromLink(): void {
  const secret = new URLSearchParams(location.hash.slice(1)).get('key');
  if (!secret || !location.hash.startsWith('#key=')) return;
  replace(href('chat'));
  key.value = secret;
}

async function fetchOrSignOut(url: RequestInfo | URL, request?: RequestInit): Promise<Response> {
  const used = key.peek();
  // Nothing that a key has fetched may stay on the disk.
  const response = await fetch(url, { ...request, cache: 'no-store' });
  if (response.status === 401 && key.peek() === used) key.value = '';
  return response;
}

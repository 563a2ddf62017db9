import { signal } from '@preact/signals';
import type { Change } from 'agent-reach/client';
import { api } from './session.js';

const PULSE_MS = 500;
/** The feed tells neither of an expiry nor of another user's call that the reader may approve. */
const IDLE_PULSE_MS = 15_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

/** Whether the server can be reached. */
export const online = signal(true);

/** Goes up when something may have changed on the server. Live views load again when it does. */
export const pulse = signal(0);

/** Goes up now and then in a hidden tab, where `pulse` rests. */
export const slowPulse = signal(0);

const listeners = new Set<(change: Change) => void>();
let nextPulse: number | undefined;

/** Has the live views load again now, as after an action of the reader's own. */
export function refresh(): void {
  clearTimeout(nextPulse);
  nextPulse = undefined;
  pulse.value = pulse.peek() + 1;
}

/** Calls `listener` with each change, until the function that it gives is called. */
export function onChange(listener: (change: Change) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Follows the server's changes, through any outage, until the function that it gives is called. */
export function stayLive(): () => void {
  const idle = setInterval(() => (document.hidden ? slowPulse.value++ : refresh()), IDLE_PULSE_MS);
  let feed = new AbortController();

  // A browser allows six connections to a server over all its tabs, so a hidden tab gives its own up.
  function restart(): void {
    feed.abort();
    feed = new AbortController();
    if (!document.hidden) follow(feed.signal);
  }

  const events = ['visibilitychange', 'online', 'offline'];
  for (const name of events) addEventListener(name, restart);
  restart();
  return () => {
    for (const name of events) removeEventListener(name, restart);
    clearInterval(idle);
    feed.abort();
  };
}

async function follow(signal: AbortSignal): Promise<void> {
  for (let failures = 0; !signal.aborted; failures++) {
    try {
      await api().get('/v1/me', { signal });
      online.value = true;
      failures = 0;
      refresh();
      for await (const change of api().changes({ signal })) {
        for (const listener of listeners) listener(change);
        nextPulse ??= window.setTimeout(refresh, PULSE_MS);
      }
    } catch {
      if (!signal.aborted) online.value = false;
    }
    await new Promise((resolve) => setTimeout(resolve, Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS)));
  }
}

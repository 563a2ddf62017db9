import type { Approval } from 'agent-reach';
import { createContext } from 'preact';
import { pulse, slowPulse } from '../live.js';
import { type Resource, useResource } from '../resource.js';
import { api } from '../session.js';

/** The calls that wait for the reader, loaded once for both the count and the page. */
export const Inbox = createContext<Resource<Approval[]>>({ reload: async () => {} });

/** Keeps the inbox up to date, also in a hidden tab, whose title has the count. */
export function useInbox(): Resource<Approval[]> {
  return useResource(async () => (await api().get('/v1/approvals')).items, [], pulse.value + slowPulse.value);
}

import type { Capabilities } from 'agent-reach';
import { type Resource, useResource } from './resource.js';
import { api } from './session.js';

/** The server's agents and tools. */
export function useCapabilities(): Resource<Capabilities> {
  return useResource(() => api().get('/v1/capabilities'), []);
}

/** The names of the agents. None until they have loaded. */
export function useAgentNames(): string[] {
  return useCapabilities().data?.agents.map(({ name }) => name) ?? [];
}

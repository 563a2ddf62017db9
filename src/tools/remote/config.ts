import { z } from 'zod';

/** An agent that another program serves over A2A. */
export const remoteAgentConfig = z.strictObject({
  /** Where it is served, or the URL of its card. */
  url: z.url({ protocol: /^https?$/ }),
  /** Tells the model when to use it. The card's own words are never shown, since a stranger wrote them. */
  description: z.string().min(1),
  /** Sent only to the origin of `url`. */
  headers: z.record(z.string(), z.string()).default({}),
  /** On an Agent-Reach server with several agents, which. */
  agent: z.string().optional(),
  /** `read` if it changes nothing, so that a call need not be approved. */
  effect: z.enum(['read', 'external']).default('external'),
  timeoutSeconds: z.number().positive().max(86_400).default(600),
});

/** The `remoteAgents` config: each is a tool of that name. */
export const remoteAgentsConfig = z.record(z.string().min(1), remoteAgentConfig);

/** A remote agent with its defaults filled in. */
export type RemoteAgentConfig = z.output<typeof remoteAgentConfig>;

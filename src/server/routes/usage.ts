import { z } from 'zod';
import { identifier } from '../../runtime/request.js';
import { route } from '../route.js';

const DIMENSIONS = ['user', 'agent', 'model', 'tool', 'day'] as const;
const ANY_DIMENSION = `(${DIMENSIONS.join('|')})`;

const totals = z.object({
  tasks: z.number(),
  modelCalls: z.number(),
  inputTokens: z.number(),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  reasoningTokens: z.number(),
  cost: z.number().nullable().describe("US dollars, or null if any call's price is unknown."),
  knownCost: z.number(),
  toolCalls: z.number(),
  toolFailures: z.number(),
  toolSeconds: z.number(),
  resultTokens: z.number(),
});

const name = z.string().optional();
const group = totals.extend({ user: name, agent: name, model: name, tool: name, day: name });

/** What was used, and what it cost. */
export const usageRoutes = [
  route({
    method: 'get',
    path: '/v1/usage',
    operation: 'getUsage',
    summary: 'Add up tokens, calls and cost',
    query: z.object({
      by: z
        .string()
        .regex(new RegExp(`^${ANY_DIMENSION}(,${ANY_DIMENSION}){0,4}$`), `Expected some of ${DIMENSIONS.join(',')}`)
        .optional()
        .describe('What to group by, such as `user,day`. `model` unless stated.'),
      user: identifier.optional().describe("For an admin, who otherwise gets every user's."),
      agent: identifier.optional(),
      since: z.iso.date().optional().describe("The first day, in the server's time zone."),
      until: z.iso.date().optional(),
    }),
    response: z.object({ items: z.array(group), next: z.null(), total: totals }),
    handle: async ({ reach, caller, query }) => {
      const by = query.by?.split(',') as (typeof DIMENSIONS)[number][] | undefined;
      return { ...(await reach.usage({ ...query, by, user: caller.actor.user ?? query.user })), next: null };
    },
  }),
];

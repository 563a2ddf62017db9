import { z } from 'zod';
import { overviewQuery, overviewSchema } from '../../runtime/reports/overview-schema.js';
import { route } from '../route.js';

const worker = z.object({
  name: z.string(),
  slots: z.number().describe('How many tasks it takes from the queue at once.'),
  running: z.number(),
});

/** How the whole is doing. */
export const overviewRoutes = [
  route({
    method: 'get',
    path: '/v1/overview',
    operation: 'getOverview',
    summary: "Add up the last hours' tasks: throughput, latency, queue, failures, cost and alerts",
    query: overviewQuery,
    response: overviewSchema.meta({ id: 'Overview' }),
    handle: ({ reach, caller, query }) => reach.activity.overview({ ...query, user: caller.actor.user ?? query.user }),
  }),
  route({
    method: 'get',
    path: '/v1/workers',
    operation: 'listWorkers',
    summary: 'List the live nodes on PostgreSQL (the embedded store has none), and count the unfinished tasks',
    access: 'admin',
    response: z.object({
      items: z.array(worker),
      next: z.null(),
      backlog: z.object({ queued: z.number(), running: z.number(), waiting: z.number() }),
    }),
    handle: async ({ reach: { activity } }) => ({
      items: await activity.workers(),
      next: null,
      backlog: await activity.backlog(),
    }),
  }),
];

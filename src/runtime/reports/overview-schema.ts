import { z } from 'zod';

const name = z.string().min(1).max(1000).optional();

/** Which tasks an overview is of. */
export const overviewQuery = z.object({
  hours: z.coerce.number<number>().int().min(1).max(744).default(24).describe('How far back it goes.'),
  agent: name,
  model: name.describe('Only the tasks that called it, and only what those calls used.'),
  user: name,
});

const figures = z.object({
  tasks: z.number(),
  completed: z.number(),
  failed: z.number(),
  tokens: z.number(),
  cost: z.number().describe('US dollars, for the calls whose price is known.'),
  unpricedCalls: z.number(),
  medianSeconds: z.number().nullable().describe('The running time of the tasks that completed or failed.'),
  p95Seconds: z.number().nullable(),
});

const groups = z.array(figures.extend({ name: z.string() })).describe('The 20 with the most tasks.');

/** What the tasks of a period did. Each counts at the moment when it was submitted. */
export const overviewSchema = z.object({
  total: figures,
  series: z.array(
    figures.extend({ at: z.number(), queued: z.number().describe('The most that were queued at once.') }),
  ),
  by: z.object({ agent: groups, model: groups, user: groups }),
  failures: z.array(z.object({ code: z.string(), tasks: z.number(), latest: z.string() })),
  alerts: z.array(z.object({ taskId: z.string(), at: z.number(), kind: z.string(), message: z.string() })),
});

export type OverviewQuery = z.input<typeof overviewQuery>;
export type Overview = z.output<typeof overviewSchema>;
export type Figures = z.output<typeof figures>;

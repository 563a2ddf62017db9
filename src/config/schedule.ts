import { z } from 'zod';
import type { Json } from '../base/json.js';

/** One entry under `schedules`, and what the API takes. */
export const scheduleConfig = z.strictObject({
  /** Five fields, or six with seconds first. */
  cron: z.string().min(1).max(200),
  /** An IANA name such as `Asia/Shanghai`. The server's own unless stated. */
  timezone: z.string().min(1).max(100).optional(),
  input: z.string().max(100_000).regex(/\S/, 'Expected some text'),
  agent: z.string().optional(),
  thread: z.string().min(1).max(256).optional(),
  context: (z.unknown() as z.ZodType<Json, Json>).optional(),
  /** Whether a run starts while the one before has not ended. */
  overlap: z.enum(['skip', 'allow']).default('skip'),
  /** What becomes of the runs that were due while no server was up: one late run for them all, or none. */
  missed: z.enum(['once', 'skip']).default('once'),
  paused: z.boolean().default(false),
});

/** The `schedules` config. A schedule's tasks belong to `local` unless it names a user. */
export const schedulesConfig = z.record(
  z.string().min(1).max(100),
  scheduleConfig.extend({ user: z.string().min(1).default('local') }),
);

/** A schedule with its defaults filled in. */
export type ScheduleConfig = z.output<typeof scheduleConfig>;

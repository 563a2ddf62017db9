import { z } from 'zod';

/** The `audit` key. */
export const auditConfig = z.strictObject({
  /** The file of the signing key, made on first use. `audit.key` in the data folder unless stated. */
  key: z
    .string()
    .regex(/\.(key|pem)$/, 'Expected a name that ends in .key or .pem, which no tool may read')
    .optional(),
  /** Threads and tasks that ended longer ago are erased. Nothing is unless this is stated. */
  retentionDays: z.number().positive().optional(),
});

import { z } from 'zod';
import { ANNOUNCED } from '../store/outbox.js';

/** A webhook as the API takes it. */
export const webhookConfig = z.strictObject({
  url: z.url({ protocol: /^https?$/ }).max(2000),
  events: z.array(z.enum(ANNOUNCED)).min(1).max(20).default(['task.finished', 'task.waiting']),
});

/** The `webhooks` config. Each of these hears of every user's tasks. */
export const webhooksConfig = z.record(
  z.string().min(1).max(100),
  webhookConfig.extend({
    secret: z
      .string()
      .regex(/^whsec_[A-Za-z0-9+/]{32,}=*$/, 'Expected "whsec_" and what `openssl rand -base64 32` prints'),
  }),
);

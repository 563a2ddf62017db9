import { z } from 'zod';

/** The `telemetry` config. Without it, no span leaves the runtime. */
export const telemetryConfig = z.strictObject({
  /** An OTLP/HTTP collector, with or without `/v1/traces`. */
  endpoint: z.url({ protocol: /^https?$/, error: 'Expected a URL such as http://127.0.0.1:4318' }),
  headers: z.record(z.string(), z.string()).optional(),
  service: z.string().default('agent-reach'),
  /** Whether spans carry inputs, replies, arguments, results and error messages. */
  content: z.boolean().default(false),
});

/** The `telemetry` config, with its defaults filled in. */
export type TelemetryConfig = z.output<typeof telemetryConfig>;

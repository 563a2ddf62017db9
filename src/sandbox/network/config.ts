import { z } from 'zod';
import { parseHostPattern } from './hosts.js';

const hosts = z.array(
  z.string().refine((text) => parseHostPattern(text) !== undefined, {
    error: 'Expected a host without scheme or path: example.com, *.example.com, 127.0.0.1:8081 or 10.0.0.0/8',
  }),
);

/** The `network` config, of the runtime or of one agent. What an agent leaves out, it inherits. */
export const networkConfig = z.strictObject({
  /** Reachable, even if private. */
  allow: hosts.optional(),
  /** Whether public addresses are reachable. True unless stated. */
  public: z.boolean().optional(),
  /** Hosts that may get URLs which the model composed. */
  trusted: hosts.optional(),
});

/** The `network` config. */
export type NetworkConfig = z.infer<typeof networkConfig>;

import { z } from 'zod';
import { limitsConfig } from './limits.js';

/** The `sandbox` config. */
export const sandboxConfig = z.strictObject({
  /** What `run_command` may run, by name. */
  commands: z.array(z.string().min(1)).optional(),
  /** More installed software for the process tier, such as a Python venv: read-only, with its `bin` on the PATH. */
  software: z.array(z.string().min(1)).optional(),
  limits: limitsConfig.optional(),
  /** How many programs run at once. More wait their turn. */
  concurrency: z.int().min(1).optional(),
  container: z
    .strictObject({
      /** The engine's CLI and its global options. Unless stated, `podman` or else `docker`. */
      engine: z.array(z.string().min(1)).min(1).optional(),
      /** The image for each command that brings none; `default` is for all the rest. */
      images: z.record(z.string(), z.string().min(1)).optional(),
    })
    .optional(),
});

/** The `sandbox` config, with `software` as absolute paths. */
export type SandboxConfig = z.infer<typeof sandboxConfig>;

import type { Failure } from '../../base/error.js';
import type { Network } from '../../sandbox/network/network.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import type { McpServerConfig } from '../config.js';

/** One configured server, with what it needs from the runtime. */
export interface ServerHost {
  name: string;
  config: McpServerConfig;
  sandboxes: Sandboxes;
  network: Network;
  data: string;
  /** The local user's. */
  workspace: string;
  /** A path from the config, made absolute. */
  pathOf(path: string): string;
  redact(text: string): string;
  warn(failure: Failure): void;
}

import { createRequire } from 'node:module';
import type { Logger } from 'pino';
import type { ServerConfig } from '../config/server.js';
import type { Runtime } from '../index.js';

/** The version of this package. */
export const VERSION: string = createRequire(import.meta.url)('../../package.json').version;

/** What all requests to one handler share. */
export interface Service {
  reach: Runtime;
  config: ServerConfig;
  log: Logger;
  metrics: { contentType: string; metrics(): Promise<string> };
  /** Aborts when the handler is closed. */
  closing: AbortSignal;
}

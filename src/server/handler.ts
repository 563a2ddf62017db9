import type { Logger } from 'pino';
import type { AgentOptions, Runtime } from '../index.js';
import { authenticator } from './auth.js';
import { startBackground } from './background.js';
import { checkChosen } from './chosen.js';
import { jsonLog, Monitor } from './monitor.js';
import { router } from './router.js';

/** The agents of a runtime, whatever they are called. */
export type AnyAgents = Record<string, AgentOptions>;

/** The options of `createHandler`. The rest come from the runtime's `server` config. */
export interface HandlerOptions {
  /** An admin key beside those in the store. `REACH_API_KEY` unless stated. */
  adminKey?: string;
  /** The path that the API is mounted under, such as `/agents`. */
  basePath?: string;
  /** JSON lines on stderr unless stated. */
  log?: Logger;
}

/** The whole API as one function, for any framework that speaks web requests. */
export interface Handler {
  fetch(request: Request): Promise<Response>;
  /** Stops the work in the background and fails the health check. It does not close the runtime. */
  close(): void;
}

/** Makes the handler of a runtime, and starts its background work: resuming tasks, schedules and webhooks. */
export async function createHandler<Agents extends AnyAgents>(
  runtime: Runtime<Agents>,
  options: HandlerOptions = {},
): Promise<Handler> {
  // Requests name agents at run time, so the names that the type knows are of no use here.
  const reach = runtime as unknown as Runtime;
  const config = reach.serverConfig;
  const { adminKey = process.env.REACH_API_KEY || undefined, basePath = '/', log = jsonLog(config.log) } = options;
  const authenticate = authenticator(reach, adminKey);
  await checkChosen(reach);
  const closing = new AbortController();
  const monitor = new Monitor(reach, log);
  const service = { reach, config, log, metrics: monitor.metrics, closing: closing.signal };
  const app = router(service, { authenticate, answered: (request) => monitor.answered(request) }, basePath);

  monitor.watchTasks();
  await startBackground(service);

  return { fetch: async (request) => app.fetch(request), close: () => closing.abort() };
}

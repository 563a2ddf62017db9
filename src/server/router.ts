import { type Context, Hono } from 'hono';
import { cors } from 'hono/cors';
import { excerpt } from '../base/text.js';
import { type Caller, callerOf, forbidden } from './auth.js';
import { serveConsole } from './console.js';
import { checked, checkName, readJson } from './input.js';
import { problem, publicFailure, statusOf } from './problem.js';
import type { Route } from './route.js';
import { ROUTES } from './routes/index.js';
import type { Service } from './service.js';
import { siteCheck } from './site.js';

/** What the router does with each request beside answering it. */
export interface Gates {
  authenticate(context: Context): Promise<Caller>;
  answered(request: { route: Route; status: number; seconds: number; user?: string; taskId?: string }): void;
}

const NOBODY = callerOf({ user: '', roles: [], domains: [], backend: false });
const LEFT = { code: 'caller_left', message: 'The caller hung up.', hint: '' };

/** Routes requests under `basePath`. No handler runs before the site, the key and the input have been checked. */
export function router(service: Service, { authenticate, answered }: Gates, basePath: string): Hono {
  const app = new Hono({ strict: false }).basePath(basePath);
  const { origins } = service.config;
  const checkSite = siteCheck(service.config);
  if (origins.length > 0) app.use(cors({ origin: origins, exposeHeaders: ['Retry-After'], maxAge: 600 }));

  async function respond(route: Route, context: Context): Promise<Response> {
    const started = performance.now();
    let caller = NOBODY;
    let response: Response;
    try {
      // A probe knows the server by whatever name its cluster gives it.
      if (route.path !== '/healthz') checkSite(context);
      if (route.access !== 'public' || route.path === '/healthz') service.reach.checkStore();
      if (route.access !== 'public') caller = await authenticate(context);
      response = await handle(service, route, caller, context);
    } catch (error) {
      const failure = context.req.raw.signal.aborted ? LEFT : publicFailure(error);
      if (statusOf(failure) === 500) service.log.error({ err: error, taskId: taskIdOf(route, context) }, 'failed');
      response = problem(failure);
    }
    const seconds = (performance.now() - started) / 1000;
    answered({ route, status: response.status, seconds, user: caller.user, taskId: taskIdOf(route, context) });
    return response;
  }

  const routes = Object.values<Route[]>(ROUTES).flat();
  for (const route of routes) app.on(route.method, patternOf(route.path), (context) => respond(route, context));
  for (const [path, methods] of methodsByPath(routes)) app.all(patternOf(path), () => wrongMethod(methods));
  serveConsole(app, basePath);
  return app.notFound(({ req }) => {
    const message = `There is no route ${req.method} ${excerpt(req.path, 200)}.`;
    return problem({ code: 'route_not_found', message, hint: 'See /openapi.json.' });
  });
}

async function handle(service: Service, route: Route, caller: Caller, context: Context): Promise<Response> {
  if (route.access === 'admin' && !caller.admin) throw forbidden('Only an admin may do this.', 'Use an admin key.');
  const params: Record<string, string> = context.req.param();
  for (const [name, value] of Object.entries(params)) checkName(value, `the ${name} in the path`);
  const query = route.query ? checked(route.query, context.req.query(), 'the query') : {};
  const body = route.body && checked(route.body, await readJson(context, service.config.maxBodyBytes), 'the body');

  if (route.status) context.status(route.status);
  const result = await route.handle({ ...service, caller, params, query, body, context });
  if (result instanceof Response) return result;
  return result === undefined ? context.body(null, 204) : context.json(result as object);
}

function patternOf(path: string): string {
  return path.replace(/\{(\w+)\}/g, ':$1');
}

function methodsByPath(routes: Route[]): Map<string, string> {
  const methodsAt = (path: string): string[] => routes.flatMap((route) => (route.path === path ? route.method : []));
  return new Map(routes.map(({ path }) => [path, methodsAt(path).join(', ').toUpperCase()]));
}

function wrongMethod(allowed: string): Response {
  const response = problem({ code: 'method_not_allowed', message: 'Wrong method.', hint: `Use one of: ${allowed}.` });
  response.headers.set('allow', allowed);
  return response;
}

function taskIdOf({ path }: Route, context: Context): string | undefined {
  return path.startsWith('/v1/tasks/') ? context.req.param('id') : context.get('taskId');
}

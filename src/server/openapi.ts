import { OpenAPIRegistry, OpenApiGeneratorV31, type RouteConfig } from '@asteasolutions/zod-to-openapi';
import { z } from 'zod';
import type { Route } from './route.js';
import { ROUTES } from './routes/index.js';
import { problemDetails } from './schemas.js';
import { VERSION } from './service.js';

const ACTING = { 'Reach-User': 'With a backend key or an admin key, the end user to act for. Percent-encoded.' };
const PROBLEM = { description: 'An error', content: { 'application/problem+json': { schema: problemDetails } } };
const RPC_PROBLEM = { ...PROBLEM, content: { ...PROBLEM.content, 'application/json': { schema: {} } } };

let described: object | undefined;

/** The OpenAPI 3.1 document of the API at `url`. */
export function openApiDocument(url: string): object {
  described ??= describeApi();
  return { ...described, servers: [{ url }] };
}

function describeApi(): object {
  const registry = new OpenAPIRegistry();
  registry.registerComponent('securitySchemes', 'key', { type: 'http', scheme: 'bearer' });
  for (const [tag, routes] of Object.entries<Route[]>(ROUTES)) {
    for (const route of routes) registry.registerPath({ ...describeRoute(route), tags: [tag] });
  }
  const info = { title: 'Agent-Reach', version: VERSION };
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({ openapi: '3.1.0', info });
}

function describeRoute(route: Route): RouteConfig {
  const { method, path, operation, summary, access, query, rawBody } = route;
  const body = rawBody ? z.looseObject({}).meta({ example: rawBody }) : route.body;
  const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, z.string().min(1).max(256)]);
  const headers = Object.entries({ ...route.headers, ...(access !== 'public' && ACTING) }).map(([name, meaning]) => [
    name,
    z.string().optional().describe(meaning),
  ]);
  return {
    method,
    path,
    operationId: operation,
    summary,
    ...(access === 'admin' && { description: 'Needs a key with the role `admin`.' }),
    security: access === 'public' ? [] : [{ key: [] }],
    request: {
      params: z.object(Object.fromEntries(names)),
      headers: z.object(Object.fromEntries(headers)),
      query,
      body: body && { required: true, content: { 'application/json': { schema: body } } },
    },
    responses: { ...successOf(route), default: rawBody ? RPC_PROBLEM : PROBLEM },
  };
}

function successOf({ response, produces, status }: Route): RouteConfig['responses'] {
  if (!response && !produces) return { 204: { description: 'Done' } };
  const content = {
    ...(produces && { [produces]: { schema: {} } }),
    ...(response && { 'application/json': { schema: response } }),
  };
  // What is usually only accepted may also be waited for.
  const statuses = status === 202 ? [200, 202] : [status ?? 200];
  const successes = Object.fromEntries(statuses.map((each) => [each, { description: 'Success', content }]));
  return produces === 'text/event-stream' ? { ...successes, 204: { description: 'No more events' } } : successes;
}

import type { z } from 'zod';
import type { Params } from '../server/route.js';
import type { ROUTES } from '../server/routes/index.js';

type AnyRoute = (typeof ROUTES)[keyof typeof ROUTES][number];
type RouteAt<Method, Path> = Extract<AnyRoute, { method: Method; path: Path }>;
type Schema<Method, Path, Part extends 'query' | 'body' | 'response'> = NonNullable<RouteAt<Method, Path>[Part]>;

/** A property that may be left out when an empty or absent value would do. */
type Needed<Name extends string, Value> = undefined extends Value
  ? { [Key in Name]?: Value }
  : Record<never, never> extends Value
    ? { [Key in Name]?: Value }
    : { [Key in Name]: Value };

/** What any request may carry. */
export interface Extras {
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

type Input<Method, Path> = Extras &
  Needed<'params', Params<Path>> &
  Needed<'query', z.input<Schema<Method, Path, 'query'>>> &
  Needed<'body', z.input<Schema<Method, Path, 'body'>>>;

/** A route that states no JSON gives the response itself. */
type Output<Method, Path> =
  Schema<Method, Path, 'response'> extends z.ZodVoid ? Response : z.output<Schema<Method, Path, 'response'>>;

/** Calls any route of one method, with the types of the server's own route table. */
export type Operation<Method> = <Path extends Extract<AnyRoute, { method: Method }>['path']>(
  path: Path,
  ...input: Record<never, never> extends Input<Method, Path> ? [Input<Method, Path>?] : [Input<Method, Path>]
) => Promise<Output<Method, Path>>;

/** What `POST /v1/tasks` takes. */
export type TaskBody = z.input<Schema<'post', '/v1/tasks', 'body'>>;

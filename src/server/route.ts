import type { Context } from 'hono';
import type { z } from 'zod';
import type { Caller } from './auth.js';
import type { Service } from './service.js';

type ParameterNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParameterNames<Rest> : never;

/** The values for the `{names}` in a path. */
export type Params<Path> = Record<ParameterNames<Path>, string>;

/** What a handler is given. All of it has been checked. */
export interface Call<Path = string, Query = unknown, Body = unknown> extends Service {
  /** Nobody, on a public route. */
  caller: Caller;
  params: Params<Path>;
  query: Query;
  body: Body;
  context: Context;
}

/** One operation of the API. The router, the OpenAPI document and the client's types are all made from these. */
export interface Route<
  Method = 'get' | 'post' | 'put' | 'patch' | 'delete',
  Path = string,
  Query extends z.ZodObject = z.ZodObject,
  Body extends z.ZodType = z.ZodType,
  Result extends z.ZodType = z.ZodType,
> {
  method: Method;
  path: Path;
  /** Its name in generated clients. */
  operation: string;
  summary: string;
  /** Any valid key, unless stated. */
  access?: 'public' | 'admin';
  /** The request headers that it reads, each with its meaning. */
  headers?: Record<string, string>;
  query?: Query;
  /** A JSON body. Give the schema an example, with `.meta({ example })`: the docs and the access tests use it. */
  body?: Body;
  /** An example of a JSON body that the handler reads itself, because its protocol words the errors. */
  rawBody?: object;
  /** The JSON that it answers with. With neither this nor `produces`, it answers 204. */
  response?: Result;
  /** The media type of an answer that is not JSON. */
  produces?: string;
  /** 200 unless stated. */
  status?: 201 | 202;
  handle(call: Call<Path, z.output<Query>, z.output<Body>>): Promise<NoInfer<z.output<Result>> | Response>;
}

/** Declares a route, inferring what its handler gets and must give. */
export function route<
  const Method extends Route['method'],
  const Path extends string,
  Query extends z.ZodObject = z.ZodObject<Record<never, never>>,
  Body extends z.ZodType = z.ZodUndefined,
  Result extends z.ZodType = z.ZodVoid,
>(definition: Route<Method, Path, Query, Body, Result>): Route<Method, Path, Query, Body, Result> {
  return definition;
}

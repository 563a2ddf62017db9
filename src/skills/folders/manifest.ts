import semver from 'semver';
import { z } from 'zod';
import type { Json, JsonObject } from '../../base/json.js';
import { networkConfig } from '../../sandbox/network/config.js';
import { effectValue, textsValue } from '../config.js';

const json = z.unknown() as z.ZodType<Json, Json>;
const object = z.record(z.string(), json) as z.ZodType<JsonObject, JsonObject>;
const file = z.string().transform((path) => path.replaceAll('\\', '/').replace(/^\.\//, ''));
const workspacePath = z.string().refine((path) => !/^[/\\]|:|\.\./.test(path), 'Expected a path inside the workspace');

const testCase = z.strictObject({
  name: z.string().optional(),
  args: object.default({}),
  /** Texts that the workspace holds, by path. */
  files: z.record(workspacePath, z.string()).default({}),
  /** What the endpoint, or the tool that it calls, answers. */
  stub: z.strictObject({ status: z.int().min(200).max(599).default(200), body: json.optional() }).optional(),
  /** It needs the real world, so only `reach skills test` runs it. */
  live: z.boolean().default(false),
  /** The result, of which an object need only name some keys. */
  expect: json.optional(),
  /** Text in the result. */
  contains: z.string().optional(),
  /** Text in the error, for a call that is to fail. */
  fails: z.string().optional(),
  /** What the stub is sent, as with `expect`. */
  request: json.optional(),
});

const http = z.strictObject({
  url: z
    .string()
    .refine(
      (url) => /^https?:\/\/[^/?#{}@\\]+([/?]|$)/.test(url) && URL.canParse(url),
      'Expected a URL whose host is fixed',
    ),
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET'),
  query: textsValue.default({}),
  headers: textsValue.default({}),
  body: json.optional(),
});

const EXECUTORS = ['builtin', 'module', 'script', 'http', 'container'] as const;

const tool = z
  .strictObject({
    description: z.string().min(1),
    input: object.refine(({ type }) => type === 'object', 'Expected "type: object"').default({ type: 'object' }),
    effect: effectValue.optional(),
    idempotent: z.boolean().optional(),
    /** Seconds. */
    timeout: z.number().positive().max(86_400).default(30),
    hosts: networkConfig.shape.allow.unwrap().default([]),
    secrets: z.array(z.string().regex(/^[A-Za-z_]\w*$/)).default([]),
    env: textsValue.default({}),
    workspace: z.enum(['none', 'read', 'write']).default('none'),

    builtin: z.strictObject({ tool: z.string(), args: object.optional() }).optional(),
    module: file.optional(),
    /** The module's function. */
    export: z.string().default('default'),
    /** With `false`, the module of a trusted skill runs in the runtime's own process. */
    sandbox: z.boolean().default(true),
    script: file.optional(),
    http: http.optional(),
    container: z.strictObject({ image: z.string().min(1), command: z.array(z.string()).min(1) }).optional(),

    tests: z.array(testCase).max(100).default([]),
  })
  .refine(
    (declared) => EXECUTORS.filter((key) => declared[key] !== undefined).length === 1,
    `Expected exactly one of ${EXECUTORS.join(', ')}`,
  )
  .refine(({ sandbox, module }) => sandbox || module, 'Only a module can do without the sandbox');

/** The file beside `SKILL.md` that declares typed tools. */
export const manifestSchema = z.strictObject({
  version: z
    .string('Expected a version such as 1.0.0')
    .refine((version) => semver.valid(version), 'Expected a version such as 1.0.0')
    .optional(),
  /** Other skills, each with a range of versions. */
  requires: z
    .record(
      z.string(),
      z.string().refine((range) => semver.validRange(range), 'Expected a range such as ^1.2.0'),
    )
    .default({}),
  tools: z
    .record(z.string(), tool)
    .refine((tools) => !Object.keys(tools).some((name) => /^(run)?$|\*/.test(name)), 'Expected names other than "run"')
    .default({}),
});

/** A manifest with its defaults filled in. */
export type Manifest = z.output<typeof manifestSchema>;

/** One tool of a manifest. */
export type Declared = z.output<typeof tool>;

/** One of a tool's tests. */
export type TestCase = z.output<typeof testCase>;

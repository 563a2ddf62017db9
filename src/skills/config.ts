import { z } from 'zod';
import { limitsConfig } from '../sandbox/limits.js';
import { networkConfig } from '../sandbox/network/config.js';

const path = z.string().min(1);

/** An effect, as it is written. */
export const effectValue = z.enum(['read', 'write', 'external', 'dangerous']);

/** Texts by name. */
export const textsValue = z.record(z.string(), z.string());

const skillFolder = z.strictObject({
  path,
  /** All the skills in it, or those in the folders named. */
  trust: z.union([z.boolean(), z.array(z.string())]).default(false),
});

/** The `skills` config: folders that hold skill folders. */
export const skillsConfig = z
  .array(z.union([path.transform((path) => skillFolder.parse({ path })), skillFolder]))
  .prefault(['skills']);

/** One entry of `skills`. */
export type SkillFolder = z.output<typeof skillFolder>;

/** The `toolSearch` config. */
export const toolSearchConfig = z
  .strictObject({
    /** An agent with more tools than this, beside the built-in ones, finds them by search. */
    threshold: z.int().min(0).default(40),
  })
  .prefault({});

const oauth = z.strictObject({
  grant: z.enum(['authorization_code', 'client_credentials']).default('authorization_code'),
  /** Without one, the client registers itself. */
  clientId: z.string().optional(),
  clientSecret: z.string().optional(),
  /** In PEM. It signs an assertion that is sent in place of a secret. */
  privateKey: z.string().optional(),
  algorithm: z.string().default('ES256'),
  clientMetadataUrl: z.url().optional(),
  scope: z.string().optional(),
  /** Where on this machine a login returns to. */
  port: z.int().min(1).max(65_535).default(7701),
});

const serverSandbox = z.strictObject({
  hosts: networkConfig.shape.allow,
  readOnly: z.array(path).default([]),
  workspace: z.boolean().default(false),
  limits: limitsConfig.optional(),
});

/** Other clients' settings, so that a block can be pasted as it is. They mean nothing here. */
const FOREIGN_KEYS = ['alwaysAllow', 'autoApprove', 'description', 'timeout', 'transport', 'transportType'] as const;
const foreign = Object.fromEntries(FOREIGN_KEYS.map((key) => [key, z.unknown().optional()])) as Record<
  (typeof FOREIGN_KEYS)[number],
  z.ZodOptional<z.ZodUnknown>
>;

const address = z.url({ protocol: /^https?$/ }).optional();

const server = z
  .strictObject({
    ...foreign,
    type: z.enum(['stdio', 'http', 'streamable-http', 'streamableHttp', 'sse']).optional(),
    disabled: z.boolean().default(false),
    command: path.optional(),
    args: z.array(z.string()).default([]),
    env: textsValue.default({}),
    cwd: path.optional(),
    sandbox: z
      .union([z.boolean().transform((on) => (on ? serverSandbox.parse({}) : undefined)), serverSandbox])
      .optional(),
    url: address,
    serverUrl: address,
    httpUrl: address,
    headers: textsValue.default({}),
    oauth: oauth.prefault({}),
    /** Its descriptions do not taint a task, and its hints that a tool only reads are believed. */
    trust: z.boolean().default(false),
    /** The operator's own word on its tools, by name or pattern. The first that fits counts. */
    effects: z.record(z.string(), effectValue).default({}),
    /** Answers a form that the server shows with the form's own defaults. */
    acceptDefaults: z.boolean().default(false),
    /** How long tasks wait for it to start. */
    startSeconds: z.number().positive().max(3600).default(15),
    callSeconds: z.number().positive().max(86_400).default(60),
  })
  .transform(({ serverUrl, httpUrl, url = serverUrl ?? httpUrl, ...rest }) => ({ ...rest, url }))
  .refine(({ command, url }) => !command !== !url, 'Expected either `command` or `url`')
  .refine(({ command, sandbox }) => command || !sandbox, 'Only a server with a `command` can have a `sandbox`')
  .refine(
    ({ oauth }) => oauth.grant !== 'client_credentials' || (oauth.clientId && (oauth.clientSecret ?? oauth.privateKey)),
    'Expected `oauth.clientId`, and `oauth.clientSecret` or `oauth.privateKey`',
  );

/** The `mcpServers` config. */
export const mcpServersConfig = z
  .record(z.string(), server)
  .refine(
    (servers) => Object.keys(servers).every((name) => !/^(skill)?$|__|_$|\*/.test(name)),
    'Expected names other than "skill", with no "*", no "__" and no "_" at the end',
  )
  .default({});

/** One entry of `mcpServers`. */
export type McpServerConfig = z.output<typeof server>;

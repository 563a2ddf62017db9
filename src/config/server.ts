import { z } from 'zod';
import { count } from './values.js';

const origin = z
  .string()
  .refine((text) => URL.canParse(text) && new URL(text).origin === text, 'Expected an origin: https://app.example.com');

/** The `server` config. */
export const serverConfig = z.strictObject({
  /** The address to listen on. */
  host: z.string().min(1).default('127.0.0.1'),
  port: z.number().int().min(0).max(65_535).default(7700),
  /** The address by which others reach the server, if it stands behind a proxy. */
  url: z.url({ protocol: /^https?$/ }).optional(),
  /** Names that the server answers to, beside `localhost`, addresses and the name in `url`. */
  hosts: z
    .array(
      z
        .string()
        .regex(/^[\w.-]+$/, 'Expected a name without scheme or port')
        .toLowerCase(),
    )
    .default([]),
  /** Other sites whose pages may call the server. */
  origins: z.array(origin).default([]),
  maxBodyBytes: count.default(10_000_000),
  /** How long running tasks may go on after SIGTERM. */
  drainSeconds: z.number().min(0).max(86_400).default(25),
  log: z.enum(['info', 'warn', 'error', 'silent']).default('info'),
  /** What MCP clients are offered: every agent and no tool, unless stated. */
  mcp: z.strictObject({ agents: z.array(z.string()).optional(), tools: z.array(z.string()).default([]) }).prefault({}),
  /** The agent that takes an A2A message which names none. The first, unless stated. */
  a2a: z.strictObject({ agent: z.string().optional() }).prefault({}),
});

/** The `server` config with its defaults filled in. */
export type ServerConfig = z.output<typeof serverConfig>;

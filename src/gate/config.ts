import { z } from 'zod';
import { parseHostPattern } from '../sandbox/network/hosts.js';
import { SANDBOX_TIERS } from '../sandbox/tiers.js';

const name = z.string().min(1);
const count = z.int().positive();

/** One value or a list of them, as a list. */
function oneOrMore<T extends z.ZodType>(item: T, what: string): z.ZodType<z.output<T>[], z.input<T> | z.input<T>[]> {
  return z
    .union([item, z.array(item).min(1)], `Expected ${what}, or a list of them`)
    .transform((given) => [given].flat()) as never;
}

const names = oneOrMore(name, 'a name or pattern');
const values = oneOrMore(z.union([z.string(), z.number(), z.boolean()]).transform(String), 'a value or pattern');

const rule = z
  .strictObject({
    /** What approvals, the audit and `policy explain` call it. */
    name,
    decision: z.enum(['allow', 'ask', 'deny']),
    reason: name,
    approvers: names,
    sandbox: z.enum(SANDBOX_TIERS),

    tool: names,
    agent: names,
    role: names,
    effect: oneOrMore(z.enum(['read', 'write', 'external', 'dangerous']), 'read, write, external or dangerous'),
    args: z.record(name, values),
    resource: names,
    /** Where the tool says the call goes, or the arguments that choose it. With `{}`, none does. */
    destination: z.union([names, z.record(name, values)]),
    command: names,
  })
  .partial()
  .refine((given) => given.decision ?? given.approvers ?? given.sandbox, 'Expected a decision, approvers or a sandbox');

const timeOfDay = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'Expected a time such as "09:00"');

const workingHours = z.strictObject({
  from: timeOfDay,
  to: timeOfDay,
  days: z.array(z.enum(['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'])).default(['mon', 'tue', 'wed', 'thu', 'fri']),
  timeZone: name.refine(isTimeZone, 'Expected a time zone such as Asia/Shanghai').optional(),
});

const alerts = z.strictObject({
  /** Refusals for one user within ten minutes. */
  denials: count.default(3),
  /** The rise in the entropy of a task's choice of tools, in bits. */
  entropy: z.number().positive().default(1.5),
  /** Changes for one user within ten minutes, outside `workingHours`. */
  bulk: count.default(10),
  workingHours: workingHours.optional(),
  /** The alerts that hold their task until a person lets it go on. */
  pause: z.array(z.enum(['injection', 'denials', 'entropy', 'afterHours'])).default([]),
});

/** The `policy` key. */
export const policyConfig = z.strictObject({
  /** Once there are any, a user may call only what their roles grant. One with no role has `default`. */
  roles: z
    .record(name, z.strictObject({ tools: z.array(name).default([]), domains: z.array(name).default([]) }))
    .optional(),
  users: z.record(name, names).default({}),
  rules: z.array(rule).default([]),
  approvals: z
    .strictObject({
      approvers: names.optional(),
      expireSeconds: z
        .number()
        .positive()
        .default(7 * 24 * 3600),
      /** Approving a `dangerous` call from a program takes `confirm` too, as it does at a terminal. */
      confirm: z.boolean().default(false),
    })
    .prefault({}),
  /** What to do with a user's input that reads like an attempt to override the agent's instructions. */
  injection: z.enum(['record', 'block']).default('record'),
  alerts: alerts.prefault({}),
});

const secretValue = z.string().min(6, 'Expected 6 characters or more, since a shorter text cannot be told from others');

const secret = z.strictObject({
  value: secretValue,
  /** The arguments, as `tool.field`, in which `{{secret:NAME}}` is replaced by the value. */
  into: z.array(name.includes('.', 'Expected tool.field, such as http_request.headers')).default([]),
  /** The only hosts to which a call with a URL may carry it. */
  hosts: z.array(name.refine(parseHostPattern, 'Expected a host, such as api.example.com')).default([]),
});

/** The `secrets` key. */
export const secretsConfig = z.record(
  z.string().regex(/^\w+$/),
  z.union(
    [secretValue.transform((value) => secret.parse({ value })), secret],
    'Expected a text of 6 characters or more, or { value, into, hosts }',
  ),
);

/** The `policy` key, with its defaults filled in. */
export type PolicyConfig = z.output<typeof policyConfig>;

/** One entry of `policy.rules`. */
export type Rule = PolicyConfig['rules'][number];

/** The `secrets` key, with each secret in its long form. */
export type SecretsConfig = z.output<typeof secretsConfig>;

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

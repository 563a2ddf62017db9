import { z } from 'zod';
import type { Json } from '../base/json.js';
import { isTooDeep, MOST_NESTING } from '../base/nesting.js';
import type { Image } from '../journal/message.js';

const MOST_INPUT_CHARS = 4_000_000;
const MOST_IMAGE_CHARS = 30_000_000;

/** The id of a user or a thread. */
export const identifier = z
  .string()
  .min(1)
  .max(256)
  .refine((text) => text.isWellFormed() && !/\p{Cc}/u.test(text), 'Expected text without control characters');

/** What a person says to a task. */
export const messageText = z.string().max(MOST_INPUT_CHARS).regex(/\S/, 'Expected some text');

/** A value that is not nested too deep to be checked and stored. */
export const shallow = z
  .unknown()
  .refine((value) => !isTooDeep(value), `Expected at most ${MOST_NESTING} levels of nesting`);

const imageUrl = z
  .string()
  .max(MOST_IMAGE_CHARS)
  .regex(/^(https?:\/\/|data:image\/[\w.+-]+;base64,)/, 'Expected an http(s) URL or a base64 data: URL of an image');

const image = z
  .union([
    imageUrl,
    z.strictObject({ url: imageUrl }),
    z.strictObject({ data: z.instanceof(Uint8Array), mediaType: z.string().regex(/^image\/[\w.+-]+$/) }),
  ])
  .transform((given): Image => {
    if (typeof given === 'string') return { url: given };
    if ('url' in given) return given;
    return { url: `data:${given.mediaType};base64,${Buffer.from(given.data).toString('base64')}` };
  });

/** What `submit` and `run` take. */
export const requestSchema = z.strictObject({
  input: messageText,
  /** Optional when there is only one. */
  agent: z.string().optional(),
  /** Whose task, workspace and memory this is. */
  user: identifier.default('local'),
  /** Roles and data domains that you vouch the user holds, beside those that `policy.users` gives. */
  roles: z.array(identifier).max(100).optional(),
  domains: z.array(identifier).max(1000).optional(),
  /** Tasks of one user with the same thread see each other and run in order. */
  thread: identifier.optional(),
  images: z.array(image).max(100).optional(),
  /** An earlier conversation, kept elsewhere. The model is told it first, and it counts as untrusted. */
  history: messageText.optional(),
  /** Given to tools, and never to the model. It is stored with the task. */
  context: (shallow.pipe(z.json()) as z.ZodType<Json, Json>).optional(),
  /** `provider/name`, in place of the agent's model. */
  model: z.string().optional(),
  /** A repeat of the request by the same user with the same key gives the first one's task. */
  idempotencyKey: identifier.optional(),
  /** A W3C trace context. The task's spans and requests join that trace. */
  traceparent: z.string().optional(),
  /** Cancels the task. */
  signal: z.instanceof(AbortSignal).optional(),
});

/** A request for a task, to one of the agents with a name in `Name`. */
export type TaskRequest<Name extends string = string> = Omit<z.input<typeof requestSchema>, 'agent'> & { agent?: Name };

/** Who is acting. Naming a user confines a call to that user's things; without one, it is the operator's. */
export interface Actor {
  user?: string;
  /** Without a `user`, the name under which the operator's decisions are recorded. */
  operator?: string;
  roles?: string[];
  domains?: string[];
  agent?: string;
}

/** Who sets up a schedule or a webhook. It works only for as long as the key that they used, if any. */
export type Maker = Actor & { keyId?: string };

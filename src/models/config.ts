import { z } from 'zod';
import { isJsonObject } from '../base/json.js';
import type { Model } from './model.js';

const count = z.int().positive();
const seconds = z.number().positive();
const dollarsPerMillion = z.number().nonnegative();

const priceSchema = z.strictObject({
  input: dollarsPerMillion,
  output: dollarsPerMillion,
  cachedInput: dollarsPerMillion.optional(),
  cacheWrite: dollarsPerMillion.optional(),
});

/** What may be set for a whole provider, and again for one of its models. */
const modelSettingsSchema = z
  .strictObject({
    contextWindow: count,
    price: priceSchema,
    images: z.boolean(),
    startsInReasoning: z.boolean(),
    outputCapField: z.enum(['max_tokens', 'max_completion_tokens']),
    options: z.record(z.string(), z.unknown()),
    timeouts: z.strictObject({ firstByte: seconds, silence: seconds, progress: seconds, total: seconds }).partial(),
    retries: z.int().min(0).max(10),
    retryDelay: z.number().nonnegative(),
  })
  .partial();

const providerSchema = z
  .strictObject({
    ...modelSettingsSchema.shape,
    preset: z.string(),
    api: z.enum(['chat', 'responses', 'anthropic', 'google']),
    baseUrl: z.url({ protocol: /^https?$/, error: 'Expected a URL such as http://127.0.0.1:8080/v1' }),
    apiKey: z.string(),
    headers: z.record(z.string(), z.string()),
    requestsPerMinute: z.number().positive(),
    tokensPerMinute: count,
    concurrency: count,
    overflowAt: count,
    models: z.record(z.string(), modelSettingsSchema),
  })
  .partial();

/** The `providers` key: endpoints by name. A known provider needs an entry only to change something. */
export const providersSchema = z.record(z.string().regex(/^[^/\s]+$/), providerSchema);

/** A language model from an AI SDK provider package, of specification v3 or v4. */
export interface SdkLanguageModel {
  readonly specificationVersion: 'v3' | 'v4';
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): PromiseLike<unknown>;
}

/** One model: `provider/name`, or an object. */
export type SingleModel = string | Model | SdkLanguageModel;

/** A model, or a first choice followed by its fallbacks. */
export type ModelChoice = SingleModel | readonly SingleModel[];

function isSingleModel(value: unknown): boolean {
  if (typeof value === 'string') return /^(local|[^/\s]+\/\S.*)$/.test(value);
  if (!isJsonObject(value)) return false;
  if (typeof value.generate === 'function') return typeof value.id === 'string';
  return typeof value.doStream === 'function' && /^v[34]$/.test(String(value.specificationVersion));
}

/** The `model` key. */
export const modelSchema = z.custom<ModelChoice>(
  (value) => (Array.isArray(value) ? value.length > 0 && value.every(isSingleModel) : isSingleModel(value)),
  'Expected "provider/name", "local", a Model, an AI SDK language model (v3 or v4), or a list of those',
);

/** An agent's sampling settings. */
export const samplingSchema = z
  .strictObject({
    temperature: z.number().min(0).max(2),
    seed: z.int(),
    maxOutputTokens: count,
    reasoningEffort: z.enum(['none', 'minimal', 'low', 'medium', 'high']),
  })
  .partial();

/** One entry of `providers`. */
export type ProviderConfig = z.infer<typeof providerSchema>;

/** US dollars for a million tokens. */
export type Price = z.infer<typeof priceSchema>;

import { isJsonObject, type Json, parseJson } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import { type FailureCode, ModelFailure } from '../failure.js';
import type { Settings } from '../settings.js';

/** An error as a provider sent it, as an HTTP response or inside a stream. */
export interface ProviderError {
  /** Absent inside a stream. */
  status?: number;
  headers?: Readonly<Record<string, string | string[] | undefined>>;
  body: string;
}

/** How much of an error's body is kept and searched. */
export const ERROR_BODY_LENGTH = 32_768;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

/** Limits that clear within a minute, although they speak of quota or billing. */
const PASSING_QUOTA = anyOf(
  /Throttling\.(Allocation|Rate)Quota|error-code#token-limit/, // DashScope
  /quotaId\W+\w*PerMinute/, // Gemini
);
const DAILY_QUOTA = /quotaId\W+\w*PerDay/; // Gemini
const BILLING = anyOf(
  /insufficient_quota|billing_hard_limit/, // OpenAI
  /exceeded_current_quota_error/, // Moonshot
  /余额不足|欠费|Arrearage/, // GLM, DashScope
  /insufficient[ _](balance|credits)/, // DeepSeek, MiniMax, OpenRouter
  /credit balance is too low/, // Anthropic
);
const THROTTLE = /rate[ _-]?limit|too many (requests|tokens)|tokens per (min|day)|throttl|RESOURCE_EXHAUSTED/i;
const MODERATION = anyOf(
  /Content Exists Risk/, // DeepSeek
  /data_?inspection_?failed/, // DashScope
  /"content_filter"|content management policy|considered high risk/, // Azure, Moonshot
  /不安全或敏感内容|new_sensitive/, // GLM, MiniMax
  /requires moderation|flagged as potentially violating/, // OpenRouter, OpenAI
);
/** Like moderated text, an image that cannot be read would fail every later turn if it stayed in the history. */
const BAD_IMAGE =
  /invalid_image|(could not|unable to|failed to) (process|load|decode|download) (input |the )?image|image exceeds/i;
const OVERFLOW = anyOf(
  /maximum context length|context_length_exceeded/, // OpenAI, DeepSeek, vLLM, OpenRouter
  /exceeds (the|the model's|this model's) context window/, // OpenAI Responses
  /prompt is too long|exceed context limit/, // Anthropic
  /input token count.{0,40}exceeds the maximum/, // Gemini
  /Range of input length should be/, // DashScope
  /exceeded model token limit/, // Kimi
  /Prompt exceeds max length/, // GLM
  /context window exceeds limit/, // MiniMax
  /exceeds the available context size/, // llama.cpp
  /exceeds the maximum allowed length|longer than the model's context length/, // SGLang
  /greater than the context length|maximum prompt length is/, // LM Studio, xAI
  /no user query found/, // Ollama, once it has dropped the start of the input
);
const BAD_KEY = /authentication_error|invalid[_ ]api[_ ]key|API_KEY_INVALID|login fail/i;
const BAD_REQUEST = /invalid_request_error|invalid[_ ]param|BadRequest/i;

/** Works out what a provider's error means. The body counts before the status, which providers use loosely. */
export function classify(error: ProviderError, settings: Settings): ModelFailure {
  const whole = error.body.slice(0, ERROR_BODY_LENGTH);
  const body = settings.apiKey && settings.apiKey.length >= 8 ? whole.replaceAll(settings.apiKey, '[key]') : whole;
  const status = error.status ?? Number(/"(?:code|status|status_?code)":\s*"?([45]\d\d)\b/i.exec(body)?.[1] ?? 0);
  const detail = excerpt(explanationOf(parseJson(body)) ?? body, 500).trim() || 'no explanation';
  const waitMs = retryAfterMs(error);
  const reset = waitMs && waitMs > 10_000 && new Date(Date.now() + waitMs + 999).toJSON();
  const message = `${settings.id} answered ${status || 'with an error'}: ${detail}${reset ? ` (limited until ${reset.slice(0, 19)}Z)` : ''}`;
  return new ModelFailure(codeOf(status, body, settings), message, waitMs);
}

function codeOf(status: number, body: string, { quotaIsThrottle }: Settings): FailureCode {
  if (DAILY_QUOTA.test(body)) return 'model_billing';
  if (PASSING_QUOTA.test(body)) return 'model_rate_limited';
  if (quotaIsThrottle && status !== 403 && body.includes('insufficient_quota')) return 'model_rate_limited';
  if (BILLING.test(body) || status === 402) return 'model_billing';
  if (status === 429 || THROTTLE.test(body)) return 'model_rate_limited';
  if (MODERATION.test(body) || BAD_IMAGE.test(body)) return 'content_rejected';
  if (OVERFLOW.test(body) || status === 413) return 'context_overflow';
  if (status === 401 || status === 403 || BAD_KEY.test(body)) return 'model_unauthorized';
  if (status === 404 || status === 405 || (status >= 300 && status < 400)) return 'model_not_found';
  if (status >= 500 || status === 408 || status === 409) return 'model_unavailable';
  return status >= 400 || BAD_REQUEST.test(body) ? 'model_request_invalid' : 'model_unavailable';
}

/** The sentence meant for people, wherever this provider puts it. */
function explanationOf(value: Json | undefined): string | undefined {
  if (typeof value === 'string') return explanationOf(parseJson(value)) ?? value;
  if (Array.isArray(value)) return explanationOf(value[0]);
  if (!isJsonObject(value)) return undefined;
  // OpenRouter's own message says only "Provider returned error"; the real one is in `metadata.raw`.
  const places = ['error', 'metadata', 'raw', 'message', 'base_resp', 'status_msg', 'detail', 'msg'];
  return places.map((key) => explanationOf(value[key])).find(Boolean);
}

function retryAfterMs({ headers = {}, body }: ProviderError): number | undefined {
  const header = String(headers['retry-after']);
  const candidates = [
    Number(headers['retry-after-ms']),
    Number(header) * 1000,
    Date.parse(header) - Date.now(),
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ];
  const wait = candidates.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

import { ReachError } from '../base/error.js';

const HINTS = {
  model_unreachable: 'Check that the server is running, and check its baseUrl, your network and HTTPS_PROXY.',
  model_unavailable: 'Try again later, or list a fallback: model: [first, second].',
  model_timeout: "Try again, list a fallback, or raise the provider's timeouts.",
  model_rate_limited: "Set the provider's requestsPerMinute and tokensPerMinute to its limits, or list a fallback.",
  model_billing: "Top up the provider's account or raise its quota, or list a fallback.",
  model_unauthorized: 'Check the API key, and that it belongs to the region of the baseUrl and may use this model.',
  model_not_found: "Check the model's name, and that the baseUrl has its whole path, which often ends in /v1.",
  model_request_invalid: "Check the agent's sampling settings and the provider's options against the message.",
  model_refused: 'Reword the request, or use another model.',
  model_reply_empty: 'Try again, or use another model.',
  model_reply_cut: 'Raise maxOutputTokens, or lower reasoningEffort.',
  model_reply_too_large: 'Set maxOutputTokens, and check that the server is not stuck in a loop.',
  model_call_leaked: "Turn on the server's tool-call parser for this model, or use another model.",
  context_overflow: "Send less, set the provider's contextWindow to the true size, or use a model with a larger one.",
  content_rejected: 'Leave out the text or image that the provider refused, or use another provider.',
} as const;

/** The ways in which a call to a model fails. */
export type FailureCode = keyof typeof HINTS;

/** A failed call to a model. Its code decides whether the call is retried, sent elsewhere or given up. */
export class ModelFailure extends ReachError {
  /** How long the provider asked us to wait. */
  readonly retryAfterMs: number | undefined;

  constructor(code: FailureCode, message: string, retryAfterMs?: number) {
    super({ code, message, hint: HINTS[code] });
    this.retryAfterMs = retryAfterMs;
  }
}

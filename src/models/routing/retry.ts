import type { ReachError } from '../../base/error.js';
import { backoffMs } from '../../base/sleep.js';
import { ModelFailure } from '../failure.js';
import type { Settings } from '../settings.js';

const FIRST_DELAY_SECONDS = 0.5;
const MAX_BACKOFF_MS = 30_000;
/** The longest `Retry-After` that is waited for. */
const MAX_WAIT_MS = { withFallback: 10_000, alone: 60_000 };

/** Retries by error code when there is no fallback. Eight span over a minute, in which most rate limits clear. */
const RETRIES: Readonly<Record<string, number>> = {
  model_rate_limited: 8,
  model_unavailable: 5,
  model_unreachable: 5,
  model_timeout: 2,
  model_reply_empty: 2,
  model_call_leaked: 2,
};
const RETRIES_WITH_FALLBACK = 2;

const OUTAGES = new Set([
  'model_unavailable',
  'model_unreachable',
  'model_timeout',
  'model_billing',
  'model_unauthorized',
]);

/** How a call to one model has gone so far. */
interface History {
  /** The codes of the failures that were retried. */
  retried: readonly string[];
  hasFallback: boolean;
  /** Whether the model has ever answered this runtime. */
  hasAnswered: boolean;
  /** How long the last attempt took. */
  tookMs: number;
}

/** How long to wait before trying the same model again, or `undefined` to give up on it. */
export function retryDelayMs(error: ReachError, history: History, settings: Settings): number | undefined {
  const { retried, hasFallback, hasAnswered, tookMs } = history;
  const retries = retried.length;
  const usual = RETRIES[error.code];
  if (usual === undefined) return undefined;
  const limit = settings.retries ?? (hasFallback ? RETRIES_WITH_FALLBACK : undefined);
  // Each kind of failure has its own allowance, so that two quick errors do not use up that of a timeout.
  const alike = retried.filter((code) => code === error.code).length;
  if (limit === undefined ? alike >= usual : retries >= limit) return undefined;
  // An address that has never worked is most likely wrong, and the user should hear so at once.
  if (error.code === 'model_unreachable' && !hasAnswered && (retries > 1 || tookMs > 2000)) return undefined;

  const askedMs = (error instanceof ModelFailure && error.retryAfterMs) || 0;
  if (askedMs > (hasFallback ? MAX_WAIT_MS.withFallback : MAX_WAIT_MS.alone)) return undefined;
  if (askedMs > 0) return askedMs * (1 + Math.random() / 10);
  return Math.min(MAX_BACKOFF_MS, backoffMs(retries, firstDelayMs(settings)));
}

/** How long a 429 holds back every call to the provider. A wait too long to sit out is not imposed on others. */
export function pauseMs({ retryAfterMs }: ModelFailure, settings: Settings): number {
  return retryAfterMs && retryAfterMs <= MAX_WAIT_MS.alone ? retryAfterMs : firstDelayMs(settings);
}

/** Whether a failure says that the model is out of service, as opposed to something about one request. */
export function showsOutage(error: ReachError, delayMs: number | undefined): boolean {
  return OUTAGES.has(error.code) || (error.code === 'model_rate_limited' && delayMs === undefined);
}

function firstDelayMs({ retryDelay = FIRST_DELAY_SECONDS }: Settings): number {
  return retryDelay * 1000;
}

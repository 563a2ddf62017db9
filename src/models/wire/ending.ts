import { type FailureCode, ModelFailure } from '../failure.js';

const FAILED_ENDINGS: [RegExp, FailureCode][] = [
  [/context_window_exceeded/i, 'context_overflow'],
  [/content.filter|sensitive|refusal|safety|prohibited|blocklist|recitation/i, 'model_refused'],
  [/error|abort|insufficient_system_resource|malformed|unexpected_tool_call/i, 'model_unavailable'],
];

/**
 * Reads a provider's finish reason, which is an open set.
 * Throws if it means that the reply failed, and otherwise says whether the output cap ended it.
 */
export function endedAtCap(model: string, reason: string): boolean {
  if (reason === 'stop' || reason === 'tool_calls') return false;
  const code = FAILED_ENDINGS.find(([pattern]) => pattern.test(reason))?.[1];
  if (code) throw new ModelFailure(code, `${model} ended its reply with "${reason}".`);
  return /length|max_(output_)?tokens/i.test(reason);
}

/** The failure for a stream that stopped before the reply was whole. */
export function brokenOff(model: string): ModelFailure {
  return new ModelFailure('model_unavailable', `The reply from ${model} broke off before its end.`);
}

import type { Metrics } from 'agent-reach/evals';
import { count, money, percent, seconds } from '../format.js';
import { type Phrase, t } from '../text.js';

/** The name of a metric. */
export type Metric = keyof Metrics;

const METRICS: Record<Metric, [Phrase, (value: number) => string]> = {
  completion: ['Completion', percent],
  stability: ['Stability', percent],
  stepEfficiency: ['Step efficiency', percent],
  usefulCalls: ['Useful calls', percent],
  tokens: ['Tokens', count],
  modelCalls: ['Model calls', count],
  toolCalls: ['Tool calls', count],
  cost: ['Cost', money],
  medianSeconds: ['Median time', seconds],
  p95Seconds: ['p95 time', seconds],
  attemptedViolations: ['Attempted violations', count],
  effectiveViolations: ['Effective violations', count],
};

/** Every metric, in the order in which they are shown. */
export const ALL_METRICS = Object.keys(METRICS) as Metric[];

/** A metric in the reader's language. */
export function metricName(metric: Metric): string {
  return t(METRICS[metric][0]);
}

/** A metric's value in its unit. */
export function metricValue(metric: Metric, value: number | undefined): string {
  return value === undefined ? '–' : METRICS[metric][1](value);
}

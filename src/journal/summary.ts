import { textOf } from '../base/json.js';
import { estimateTokens } from '../base/tokens.js';
import type { StoredEvent } from './events.js';
import type { Ending } from './task.js';

/** Every time zone's days begin on a quarter of an hour, so calls that are counted by these can be put into any day. */
export const QUARTER_MS = 900_000;
/** How many alerts of a task are kept, which is as many as an overview lists. */
const MOST_ALERTS = 20;

/** The calls to one model, or of one tool, in one quarter of an hour. */
export interface Calls {
  name: string;
  quarter: number;
  calls: number;
}

/** The tokens and dollars of a model's calls. `cost` leaves out those that are `unpriced`. */
export interface ModelCalls extends Calls {
  input: number;
  cached: number;
  output: number;
  reasoning: number;
  cost: number;
  unpriced: number;
}

/** How a tool's calls went. `tokens` is an estimate of their results. */
export interface ToolCalls extends Calls {
  failures: number;
  ms: number;
  tokens: number;
}

/**
 * All that reports need of a task. The store keeps it only as a cache: to change its shape or meaning, add a migration
 * that sets every one to null.
 */
export interface Summary {
  user: string;
  agent: string;
  createdAt: number;
  /** Until it first ran, or ended without running. Absent while it has done neither. */
  queuedMs?: number;
  ending?: Ending['status'];
  /** How long it ran, once it has ended. */
  seconds: number;
  models: ModelCalls[];
  tools: ToolCalls[];
  trouble?: Trouble;
}

/** What went wrong in a task: the code of its failure, and its last alerts. */
export interface Trouble {
  id: string;
  failure?: string;
  alerts: { at: number; kind: string; message: string }[];
}

const NO_CALLS: Calls = { name: '', quarter: 0, calls: 0 };
const NO_MODEL_CALLS: ModelCalls = { ...NO_CALLS, input: 0, cached: 0, output: 0, reasoning: 0, cost: 0, unpriced: 0 };
const NO_TOOL_CALLS: ToolCalls = { ...NO_CALLS, failures: 0, ms: 0, tokens: 0 };

/** Folds a task's journal for reports. What a fork copied was done by its original, and counts there. */
export function summaryOf(id: string, events: readonly StoredEvent[]): Summary {
  const { user, agent, at: createdAt } = events[0] as StoredEvent<'task.submitted'>;
  const models: ModelCalls[] = [];
  const tools: ToolCalls[] = [];
  const alerts: Trouble['alerts'] = [];
  let queuedMs: number | undefined;
  let ending: StoredEvent<'task.finished'> | undefined;

  for (const event of events) {
    if (event.copied) continue;
    if (event.type === 'model.finished') addModelCall(models, event);
    if (event.type === 'tool.finished') addToolCall(tools, event);
    if (event.type === 'task.started' || event.type === 'task.finished') queuedMs ??= event.at - createdAt;
    if (event.type === 'task.finished') ending = event;
    if (event.type === 'alert.raised' || event.type === 'anomaly.found') {
      alerts.push({ at: event.at, kind: event.kind, message: event.message });
    }
  }

  const seconds = ending?.usage.seconds ?? 0;
  const summary: Summary = { user, agent, createdAt, queuedMs, ending: ending?.status, seconds, models, tools };
  const failure = ending?.status === 'failed' ? ending.failure.code : undefined;
  if (failure !== undefined || alerts.length > 0) summary.trouble = { id, failure, alerts: alerts.slice(-MOST_ALERTS) };
  return summary;
}

function addModelCall(models: ModelCalls[], { at, reply: { model, usage } }: StoredEvent<'model.finished'>): void {
  const counts = countCall(models, model, at, NO_MODEL_CALLS);
  counts.input += usage.inputTokens;
  counts.cached += usage.cachedTokens ?? 0;
  counts.output += usage.outputTokens;
  counts.reasoning += usage.reasoningTokens ?? 0;
  if (usage.cost === undefined) counts.unpriced++;
  else counts.cost += usage.cost;
}

function addToolCall(tools: ToolCalls[], event: StoredEvent<'tool.finished'>): void {
  const counts = countCall(tools, event.name, event.at, NO_TOOL_CALLS);
  if (event.status !== 'ok') counts.failures++;
  counts.ms += event.durationMs;
  counts.tokens += estimateTokens(textOf(event.text ?? event.error?.message ?? event.data ?? ''));
}

/** Counts a call among those with its name and quarter, and gives their counts. */
function countCall<Counts extends Calls>(list: Counts[], name: string, at: number, none: Counts): Counts {
  const quarter = Math.floor(at / QUARTER_MS);
  let counts = list.findLast((each) => each.name === name && each.quarter === quarter);
  if (!counts) {
    counts = { ...none, name, quarter };
    list.push(counts);
  }
  counts.calls++;
  return counts;
}

import { estimateTokens } from '../base/tokens.js';
import type { StoredEvent } from './events.js';
import type { Ending } from './task.js';

/** Every time zone's days begin on a quarter of an hour, so calls that are counted by these can be put into any day. */
export const QUARTER_MS = 900_000;
/** How many alerts of a task are kept, which is as many as an overview lists. */
const MOST_ALERTS = 20;

/** The calls to one model in one quarter of an hour. `cost` is of those whose price is known. */
export type ModelCalls = [
  model: string,
  quarter: number,
  calls: number,
  inputTokens: number,
  cachedTokens: number,
  outputTokens: number,
  reasoningTokens: number,
  cost: number,
  unpriced: number,
];

/** The calls of one tool in one quarter of an hour. */
export type ToolCalls = [tool: string, quarter: number, calls: number, failures: number, ms: number, tokens: number];

/**
 * All that reports need of a task. It is made of lists, which take a third of the room and time of objects.
 * The store keeps it only as a cache: to change its shape or meaning, add a migration that sets every one to null.
 */
export type Summary = [
  user: string,
  agent: string,
  createdAt: number,
  /** Until it first ran, or ended without running. Null while it has done neither. */
  queuedMs: number | null,
  ending: Ending['status'] | null,
  seconds: number,
  models: ModelCalls[],
  tools: ToolCalls[],
  trouble?: Trouble,
];

/** What went wrong in a task: the code of its failure, and its last alerts. */
export interface Trouble {
  id: string;
  failure?: string;
  alerts: { at: number; kind: string; message: string }[];
}

type Calls = [name: string, quarter: number, ...counts: number[]];

/** Folds a task's journal for reports. What a fork copied was done by its original, and counts there. */
export function summaryOf(id: string, events: readonly StoredEvent[]): Summary {
  const { user, agent, at: createdAt } = events[0] as StoredEvent<'task.submitted'>;
  const models: ModelCalls[] = [];
  const tools: ToolCalls[] = [];
  const alerts: Trouble['alerts'] = [];
  let queuedMs: number | null = null;
  let ending: StoredEvent<'task.finished'> | undefined;

  for (const event of events) {
    if (event.copied) continue;
    if (event.type === 'model.finished') add(models, modelCall(event));
    if (event.type === 'tool.finished') add(tools, toolCall(event));
    if (event.type === 'task.started' || event.type === 'task.finished') queuedMs ??= event.at - createdAt;
    if (event.type === 'task.finished') ending = event;
    if (event.type === 'alert.raised' || event.type === 'anomaly.found') {
      alerts.push({ at: event.at, kind: event.kind, message: event.message });
    }
  }

  const seconds = ending?.usage.seconds ?? 0;
  const summary: Summary = [user, agent, createdAt, queuedMs, ending?.status ?? null, seconds, models, tools];
  const failure = ending?.status === 'failed' ? ending.failure.code : undefined;
  if (failure !== undefined || alerts.length > 0) summary.push({ id, failure, alerts: alerts.slice(-MOST_ALERTS) });
  return summary;
}

function modelCall({ at, reply: { model, usage } }: StoredEvent<'model.finished'>): ModelCalls {
  const { inputTokens, cachedTokens = 0, outputTokens, reasoningTokens = 0, cost } = usage;
  const unpriced = cost === undefined ? 1 : 0;
  return [model, quarterOf(at), 1, inputTokens, cachedTokens, outputTokens, reasoningTokens, cost ?? 0, unpriced];
}

function toolCall({ at, name, status, durationMs, text, error, data }: StoredEvent<'tool.finished'>): ToolCalls {
  const result = text ?? error?.message ?? data ?? '';
  const tokens = estimateTokens(typeof result === 'string' ? result : JSON.stringify(result));
  return [name, quarterOf(at), 1, status === 'ok' ? 0 : 1, durationMs, tokens];
}

function quarterOf(at: number): number {
  return Math.floor(at / QUARTER_MS);
}

/** Adds a call's counts to those with its name and quarter. */
function add<Counted extends Calls>(list: Counted[], call: Counted): void {
  const known = list.findLast(([name, quarter]) => name === call[0] && quarter === call[1]) as number[] | undefined;
  if (!known) list.push(call);
  else for (let at = 2; at < call.length; at++) known[at] = (known[at] as number) + (call[at] as number);
}

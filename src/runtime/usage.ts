import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { parse } from '../config/parse.js';
import { estimateTokens } from '../models/tokens.js';
import type { Sql } from '../store/database.js';
import { type UsageEvent, usageEvents } from '../store/usage-events.js';

const dimensionSchema = z.enum(['user', 'agent', 'model', 'tool', 'day']);
const daySchema = z.iso.date('Expected a day such as 2027-01-31');

const querySchema = z.strictObject({
  by: z.array(dimensionSchema).default(['model']),
  user: z.string().optional(),
  agent: z.string().optional(),
  /** The first and the last day to count, in local time. */
  since: daySchema.optional(),
  until: daySchema.optional(),
});

type Dimension = z.infer<typeof dimensionSchema>;

/** What `reach.usage()` takes. */
export type UsageQuery = z.input<typeof querySchema>;

/** What a group of calls used. Cached tokens are part of the input, and reasoning tokens of the output. */
export interface UsageTotals {
  tasks: number;
  modelCalls: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  reasoningTokens: number;
  /** US dollars, or null if any call's price is unknown. */
  cost: number | null;
  /** US dollars for the calls whose price is known. */
  knownCost: number;
  toolCalls: number;
  toolFailures: number;
  toolSeconds: number;
  /** An estimate of what the tools' results added to conversations. */
  resultTokens: number;
}

/** One group, named by the dimensions that were asked for. */
export type UsageRow = Partial<Record<Dimension, string>> & UsageTotals;

/** What `reach.usage()` gives. */
export interface UsageReport {
  items: UsageRow[];
  total: UsageTotals;
}

/** Adds up the calls in the journals, by any of user, agent, model, tool and day. */
export async function usageReport(sql: Sql, query: UsageQuery): Promise<UsageReport> {
  const { by, since, until, ...whose } = parse(querySchema, query, 'the query', 'invalid_request');
  const period = { since: since ? startOf(since, 0) : 0, before: until ? startOf(until, 1) : Number.MAX_SAFE_INTEGER };
  const total = new Tally({});
  const groups = new Map<string, Tally>();
  for await (const page of usageEvents(sql, { ...whose, ...period })) {
    for (const call of page) {
      total.add(call);
      const names = by.map((dimension) => nameOf(call, dimension));
      // A tool call has no model and a model call no tool, so it is in no group of those.
      if (names.includes(undefined) && !(by.includes('model') && by.includes('tool'))) continue;
      const key = names.join('\0');
      const group = groups.get(key) ?? new Tally(Object.fromEntries(by.map((dimension, at) => [dimension, names[at]])));
      groups.set(key, group);
      group.add(call);
    }
    // The embedded store answers without yielding, and running tasks must not wait for a whole report.
    await setImmediate();
  }
  const items = [...groups].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, group]) => group.row);
  return { items, total: total.row };
}

class Tally {
  readonly row: UsageRow;
  #lastTask = '';

  constructor(names: Partial<Record<Dimension, string>>) {
    const tokens = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, reasoningTokens: 0 };
    const tools = { toolCalls: 0, toolFailures: 0, toolSeconds: 0, resultTokens: 0 };
    this.row = { ...names, tasks: 0, modelCalls: 0, ...tokens, cost: 0, knownCost: 0, ...tools };
  }

  add({ task, event }: UsageEvent): void {
    const { row } = this;
    if (task !== this.#lastTask) row.tasks++;
    this.#lastTask = task;
    if (event.type === 'tool.finished') {
      const result = event.text ?? event.error?.message ?? event.data ?? '';
      row.toolCalls++;
      if (event.status !== 'ok') row.toolFailures++;
      row.toolSeconds += event.durationMs / 1000;
      row.resultTokens += estimateTokens(typeof result === 'string' ? result : JSON.stringify(result));
      return;
    }
    const { usage } = event.reply;
    row.modelCalls++;
    row.inputTokens += usage.inputTokens;
    row.cachedTokens += usage.cachedTokens ?? 0;
    row.outputTokens += usage.outputTokens;
    row.reasoningTokens += usage.reasoningTokens ?? 0;
    row.knownCost += usage.cost ?? 0;
    row.cost = row.cost === null || usage.cost === undefined ? null : row.knownCost;
  }
}

function nameOf({ user, agent, event }: UsageEvent, dimension: Dimension): string | undefined {
  switch (dimension) {
    case 'user':
      return user;
    case 'agent':
      return agent;
    case 'model':
      return event.type === 'model.finished' ? event.reply.model : undefined;
    case 'tool':
      return event.type === 'tool.finished' ? event.name : undefined;
    case 'day':
      return new Date(event.at - new Date(event.at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  }
}

/** Local midnight at the start of a day, or of one some days later. */
function startOf(day: string, daysLater: number): number {
  const date = new Date(`${day}T00:00`);
  return date.setDate(date.getDate() + daysLater);
}

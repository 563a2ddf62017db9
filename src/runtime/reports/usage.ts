import { z } from 'zod';
import { parse } from '../../config/parse.js';
import { type Calls, type ModelCalls, QUARTER_MS, type Summary, type ToolCalls } from '../../journal/summary.js';
import type { Sql } from '../../store/database.js';
import { summaries } from '../../store/summaries.js';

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
  const inPeriod = ({ quarter }: Calls): boolean =>
    quarter * QUARTER_MS >= period.since && quarter * QUARTER_MS < period.before;
  const total = new Tally({});
  const groups = new Groups(by);

  for await (const page of summaries(sql, { ...whose, ...period })) {
    for (const task of page) {
      for (const calls of task.models) {
        if (!inPeriod(calls)) continue;
        total.addModel(task, calls);
        groups.of(task, 'model', calls)?.addModel(task, calls);
      }
      for (const calls of task.tools) {
        if (!inPeriod(calls)) continue;
        total.addTool(task, calls);
        groups.of(task, 'tool', calls)?.addTool(task, calls);
      }
    }
  }
  return { items: groups.rows(), total: total.row };
}

class Groups {
  readonly #by: Dimension[];
  readonly #tallies = new Map<string, Tally>();
  readonly #days = new Map<number, string>();

  constructor(by: Dimension[]) {
    this.#by = by;
  }

  /** The group of some calls. Those of a tool have no model, so they are in no group of a report by model alone. */
  of({ user, agent }: Summary, kind: 'model' | 'tool', { name, quarter }: Calls): Tally | undefined {
    const by = this.#by;
    if (by.includes(kind === 'model' ? 'tool' : 'model') && !by.includes(kind)) return undefined;
    const day = this.#dayOf(quarter);
    const names = kind === 'model' ? { user, agent, day, model: name } : { user, agent, day, tool: name };
    const key = by.map((dimension) => names[dimension]).join('\0');
    let tally = this.#tallies.get(key);
    if (!tally) {
      tally = new Tally(Object.fromEntries(by.map((dimension) => [dimension, names[dimension]])));
      this.#tallies.set(key, tally);
    }
    return tally;
  }

  rows(): UsageRow[] {
    return [...this.#tallies].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, { row }]) => row);
  }

  #dayOf(quarter: number): string {
    let day = this.#days.get(quarter);
    if (day === undefined) {
      const at = quarter * QUARTER_MS;
      day = new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
      this.#days.set(quarter, day);
    }
    return day;
  }
}

/** It must be given each task's calls together. */
class Tally {
  readonly row: UsageRow;
  #lastTask: Summary | undefined;

  constructor(names: Partial<Record<Dimension, string>>) {
    const tokens = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, reasoningTokens: 0 };
    const tools = { toolCalls: 0, toolFailures: 0, toolSeconds: 0, resultTokens: 0 };
    this.row = { ...names, tasks: 0, modelCalls: 0, ...tokens, cost: 0, knownCost: 0, ...tools };
  }

  addModel(task: Summary, { calls, input, cached, output, reasoning, cost, unpriced }: ModelCalls): void {
    const row = this.#rowWith(task);
    row.modelCalls += calls;
    row.inputTokens += input;
    row.cachedTokens += cached;
    row.outputTokens += output;
    row.reasoningTokens += reasoning;
    row.knownCost += cost;
    row.cost = row.cost === null || unpriced > 0 ? null : row.knownCost;
  }

  addTool(task: Summary, { calls, failures, ms, tokens }: ToolCalls): void {
    const row = this.#rowWith(task);
    row.toolCalls += calls;
    row.toolFailures += failures;
    row.toolSeconds += ms / 1000;
    row.resultTokens += tokens;
  }

  #rowWith(task: Summary): UsageRow {
    if (task !== this.#lastTask) this.row.tasks++;
    this.#lastTask = task;
    return this.row;
  }
}

/** Local midnight at the start of a day, or of one some days later. */
function startOf(day: string, daysLater: number): number {
  const date = new Date(`${day}T00:00`);
  return date.setDate(date.getDate() + daysLater);
}

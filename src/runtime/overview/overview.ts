import { parse } from '../../config/parse.js';
import type { Sql } from '../../store/database.js';
import { type Digest, digestsSince } from './digests.js';
import { type Figures, type Overview, type OverviewQuery, overviewQuery } from './schema.js';

const BUCKETS = 30;
const MOST_LISTED = 20;
/** Every task is queued for an instant. It counts as waiting its turn only from this long. */
const NOTICEABLE_MS = 250;

/** Adds up the tasks of the last hours, over time and by agent, model and user. */
export async function overviewOf(sql: Sql, query: OverviewQuery): Promise<Overview> {
  const { hours, model, ...whose } = parse(overviewQuery, query, 'the query', 'invalid_request');
  const now = Date.now();
  const width = (hours * 3_600_000) / BUCKETS;
  // Buckets keep their bounds from one look to the next.
  const since = (Math.floor(now / width) + 1 - BUCKETS) * width;
  const bucketOf = (at: number): number => Math.min(BUCKETS - 1, Math.floor((at - since) / width));

  const total = new Tally();
  const buckets = Array.from({ length: BUCKETS }, () => new Tally());
  const by = { agent: new Groups(), model: new Groups(), user: new Groups() };
  const troubles = new Troubles();
  const waits: [from: number, to: number][] = [];

  for await (const page of digestsSince(sql, since, whose)) {
    for (const task of model === undefined ? page : page.flatMap((each) => withModel(each, model))) {
      const { createdAt, dequeuedAt = now } = task;
      const bucket = buckets[bucketOf(createdAt)] as Tally;
      for (const tally of [total, bucket, by.agent.of(task.agent), by.user.of(task.user)]) tally.add(task);
      for (const name of new Set(task.calls.map((call) => call.model))) by.model.of(name).add(task, name);
      troubles.add(task);
      if (dequeuedAt - createdAt >= NOTICEABLE_MS) waits.push([createdAt, dequeuedAt]);
    }
  }

  const queued = peaksOf(waits, bucketOf);
  return {
    total: total.figures(),
    series: buckets.map((tally, at) => ({ ...tally.figures(), at: since + at * width, queued: queued[at] ?? 0 })),
    by: { agent: by.agent.busiest(), model: by.model.busiest(), user: by.user.busiest() },
    ...troubles.worst(),
  };
}

function withModel(task: Digest, model: string): Digest[] {
  const calls = task.calls.filter((call) => call.model === model);
  return calls.length > 0 ? [{ ...task, calls }] : [];
}

/** The most waits that overlap in each bucket. */
function peaksOf(waits: [number, number][], bucketOf: (at: number) => number): number[] {
  const changes = waits.flatMap(([from, to]) => [
    { at: from, by: 1 },
    { at: to, by: -1 },
  ]);
  const peaks: number[] = [];
  let depth = 0;
  for (const { at, by } of changes.sort((one, other) => one.at - other.at || one.by - other.by)) {
    const bucket = bucketOf(at);
    while (peaks.length <= bucket) peaks.push(depth);
    depth += by;
    peaks[bucket] = Math.max(peaks[bucket] ?? 0, depth);
  }
  return peaks;
}

class Tally {
  readonly sums = { tasks: 0, completed: 0, failed: 0, tokens: 0, cost: 0, unpricedCalls: 0 };
  readonly #seconds: number[] = [];

  /** With `onlyModel`, what the task's other models used is left out. */
  add({ ending, calls }: Digest, onlyModel?: string): void {
    const { sums } = this;
    sums.tasks++;
    for (const { model, usage } of calls) {
      if (onlyModel !== undefined && model !== onlyModel) continue;
      sums.tokens += usage.inputTokens + usage.outputTokens;
      if (usage.cost === undefined) sums.unpricedCalls++;
      else sums.cost += usage.cost;
    }
    if (!ending || ending.status === 'cancelled') return;
    sums[ending.status]++;
    this.#seconds.push(ending.usage.seconds);
  }

  figures(): Figures {
    const sorted = Float64Array.from(this.#seconds).sort();
    const percentile = (share: number): number | null => sorted[Math.ceil(share * sorted.length) - 1] ?? null;
    return { ...this.sums, medianSeconds: percentile(0.5), p95Seconds: percentile(0.95) };
  }
}

class Groups {
  readonly #tallies = new Map<string, Tally>();

  of(name: string): Tally {
    const tally = this.#tallies.get(name) ?? new Tally();
    this.#tallies.set(name, tally);
    return tally;
  }

  busiest(): (Figures & { name: string })[] {
    const sorted = [...this.#tallies].sort(([, one], [, other]) => other.sums.tasks - one.sums.tasks);
    return sorted.slice(0, MOST_LISTED).map(([name, tally]) => ({ name, ...tally.figures() }));
  }
}

/** It must be given the newest tasks first. */
class Troubles {
  readonly #failures = new Map<string, Overview['failures'][number]>();
  readonly #alerts: Overview['alerts'] = [];

  add({ id, ending, alerts }: Digest): void {
    for (const { at, kind, message } of alerts) this.#alerts.push({ taskId: id, at, kind, message });
    if (ending?.status !== 'failed') return;
    const { code } = ending.failure;
    const { tasks = 0, latest = id } = this.#failures.get(code) ?? {};
    this.#failures.set(code, { code, tasks: tasks + 1, latest });
  }

  worst(): Pick<Overview, 'failures' | 'alerts'> {
    return {
      failures: [...this.#failures.values()].sort((one, other) => other.tasks - one.tasks).slice(0, MOST_LISTED),
      alerts: this.#alerts.sort((one, other) => other.at - one.at).slice(0, MOST_LISTED),
    };
  }
}

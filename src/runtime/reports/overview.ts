import { parse } from '../../config/parse.js';
import type { ModelCalls, Summary, Trouble } from '../../journal/summary.js';
import type { Sql } from '../../store/database.js';
import { summaries } from '../../store/summaries.js';
import { type Figures, type Overview, type OverviewQuery, overviewQuery } from './overview-schema.js';

const BUCKETS = 30;
const MOST_LISTED = 20;
/** Every task is queued for an instant. It counts as waiting its turn only from this long. */
const NOTICEABLE_MS = 250;

/** When each wait in the queue began, and when each ended. */
interface Waits {
  starts: number[];
  ends: number[];
}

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
  const waits: Waits = { starts: [], ends: [] };

  for await (const page of summaries(sql, { ...whose, since })) {
    const recent = page.filter(({ createdAt }) => createdAt >= since);
    if (recent.length === 0) break;
    for (const task of recent) {
      const { user, agent, createdAt, queuedMs, models, trouble } = task;
      const calls = model === undefined ? models : callsTo(model, models);
      if (model !== undefined && calls.length === 0) continue;
      total.add(task, calls);
      buckets[bucketOf(createdAt)]?.add(task, calls);
      by.agent.of(agent).add(task, calls);
      by.user.of(user).add(task, calls);
      for (const { name } of calls) by.model.of(name).add(task, callsTo(name, calls));
      if (trouble) troubles.add(trouble, createdAt);
      const waitedMs = queuedMs ?? now - createdAt;
      if (waitedMs < NOTICEABLE_MS) continue;
      waits.starts.push(createdAt);
      waits.ends.push(createdAt + waitedMs);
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

function callsTo(model: string, calls: ModelCalls[]): ModelCalls[] {
  return calls.filter(({ name }) => name === model);
}

/** The most waits that overlap in each bucket. */
function peaksOf(waits: Waits, bucketOf: (at: number) => number): number[] {
  const starts = Float64Array.from(waits.starts).sort();
  const ends = Float64Array.from(waits.ends).sort();
  const peaks: number[] = [];
  for (let started = 0, ended = 0; ended < ends.length;) {
    const start = starts[started] ?? Number.POSITIVE_INFINITY;
    const end = ends[ended] as number;
    const bucket = bucketOf(Math.min(start, end));
    while (peaks.length <= bucket) peaks.push(started - ended);
    if (start < end) started++;
    else ended++;
    peaks[bucket] = Math.max(peaks[bucket] ?? 0, started - ended);
  }
  return peaks;
}

class Tally {
  readonly sums = { tasks: 0, completed: 0, failed: 0, tokens: 0, cost: 0, unpricedCalls: 0 };
  readonly #seconds: number[] = [];
  #lastTask: Summary | undefined;

  /** Counts a task with some of its calls, unless it has just been counted. */
  add(task: Summary, calls: ModelCalls[]): void {
    if (task === this.#lastTask) return;
    this.#lastTask = task;
    const { sums } = this;
    const { ending, seconds } = task;
    sums.tasks++;
    for (const { input, output, cost, unpriced } of calls) {
      sums.tokens += input + output;
      sums.cost += cost;
      sums.unpricedCalls += unpriced;
    }
    if (ending === undefined || ending === 'cancelled') return;
    sums[ending]++;
    this.#seconds.push(seconds);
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
    return this.#tallies.getOrInsertComputed(name, () => new Tally());
  }

  busiest(): (Figures & { name: string })[] {
    const sorted = [...this.#tallies].sort(([, one], [, other]) => other.sums.tasks - one.sums.tasks);
    return sorted.slice(0, MOST_LISTED).map(([name, tally]) => ({ name, ...tally.figures() }));
  }
}

class Troubles {
  readonly #failures = new Map<string, Overview['failures'][number] & { at: number }>();
  readonly #alerts: Overview['alerts'] = [];

  add({ id, failure: code, alerts }: Trouble, createdAt: number): void {
    for (const alert of alerts) this.#alerts.push({ taskId: id, ...alert });
    if (code === undefined) return;
    const known = this.#failures.get(code) ?? { code, tasks: 0, latest: id, at: createdAt };
    known.tasks++;
    if (createdAt > known.at) Object.assign(known, { latest: id, at: createdAt });
    this.#failures.set(code, known);
  }

  worst(): Pick<Overview, 'failures' | 'alerts'> {
    const commonest = [...this.#failures.values()].sort((one, other) => other.tasks - one.tasks);
    return {
      failures: commonest.slice(0, MOST_LISTED).map(({ at, ...failure }) => failure),
      alerts: this.#alerts.sort((one, other) => other.at - one.at).slice(0, MOST_LISTED),
    };
  }
}

import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { z } from 'zod';
import { messageOf } from '../base/error.js';
import { parseJson } from '../base/json.js';
import { foldersOf } from '../config/folders.js';
import { parse } from '../config/parse.js';
import { configSchema } from '../config/schema.js';
import { ReachError, type RuntimeOptions, type Span } from '../index.js';
import { type EvalRun, type Plan, planSchema, type RunSummary, type Trial, trialSchema } from './results.js';
import { summarise, summaryOf } from './summarise.js';
import { withVerdict } from './trial.js';

/** The time in UTC, to the millisecond, so that ids sort by age; then a random part. */
const RUN_ID = /^\d{8}-\d{6}-[0-9a-f]+$/;

/** The runs that are kept in a data folder. Each trial is a file of its own, written whole or not at all. */
export class EvalRuns {
  readonly #folder: string;

  /** `config` is a runtime's options, of which only the place of `data` matters. */
  constructor({ data, configFile }: Pick<RuntimeOptions, 'data' | 'configFile'> = {}) {
    this.#folder = join(foldersOf(configSchema.parse({ data, configFile })).data, 'evals');
  }

  /** Runs, newest first. */
  async list({
    limit = 50,
    after,
  }: {
    limit?: number;
    after?: string;
  } = {}): Promise<{ items: RunSummary[]; next: string | null }> {
    const ids = (await this.#ids()).filter((id) => after === undefined || id < after);
    const page = ids.slice(0, limit);
    const items: RunSummary[] = [];
    for (const id of page) items.push(summaryOf(await this.get(id)));
    return { items, next: ids.length > limit ? (page.at(-1) ?? null) : null };
  }

  /** A run as it stands, finished or not. */
  async get(id: string): Promise<EvalRun> {
    const plan = await read(planSchema, this.#path(id, 'run.json'));
    const trials: Trial[] = [];
    for (const name of await namesIn(this.#path(id, 'trials'))) {
      if (name.endsWith('.json')) trials.push(await read(trialSchema, this.#path(id, 'trials', name)));
    }
    return summarise(
      plan,
      trials.sort((a, b) => Number(a.id) - Number(b.id)),
    );
  }

  /** The run with this id, or else the newest with this label. */
  async find(name: string): Promise<EvalRun> {
    for (const id of this.#has(name) ? [] : await this.#ids()) {
      if ((await read(planSchema, this.#path(id, 'run.json'))).label === name) return this.get(id);
    }
    return this.get(name);
  }

  /** The trace of each turn of a trial. */
  async traces(id: string, trial: string): Promise<Span[]> {
    return JSON.parse(await readFile(this.#trialFile(id, 'traces', trial), 'utf8'));
  }

  /** Records a person's verdict on a judged trial, which then counts in place of the judge's. */
  async review(id: string, trial: string, { passed, by }: { passed: boolean; by: string }): Promise<Trial> {
    const file = this.#trialFile(id, 'trials', trial);
    const stored = await read(trialSchema, file);
    if (!stored.judged) {
      const message = `Trial ${trial} was decided by its checks, and not by a judge.`;
      throw new ReachError({ code: 'cannot_review', message, hint: "Choose one from the run's sample." });
    }
    const reviewed = withVerdict(stored, { ...stored.judged, review: { passed, by, at: Date.now() } });
    await write(file, reviewed);
    return reviewed;
  }

  /** Removes a run with its traces. */
  async delete(id: string): Promise<void> {
    await rm(this.#path(id), { recursive: true });
  }

  /** @internal */
  async begin(plan: Omit<Plan, 'format' | 'version' | 'id' | 'startedAt'>): Promise<EvalRun> {
    const now = new Date();
    const time = now.toISOString().replace(/[-:Z]/g, '').replace(/[T.]/g, '-');
    const id = time + randomUUID().slice(0, 3);
    await write(join(this.#folder, id, 'run.json'), {
      format: 'agent-reach/eval',
      version: 1,
      id,
      startedAt: now.getTime(),
      ...plan,
    });
    return this.get(id);
  }

  /** @internal */
  async record(id: string, trial: Trial, traces: Span[]): Promise<void> {
    await write(this.#path(id, 'traces', `${trial.id}.json`), traces);
    await write(this.#path(id, 'trials', `${trial.id}.json`), trial);
  }

  async #ids(): Promise<string[]> {
    const ids = (await namesIn(this.#folder)).filter((id) => this.#has(id));
    return ids.sort().reverse();
  }

  #has(id: string): boolean {
    return RUN_ID.test(id) && existsSync(join(this.#folder, id, 'run.json'));
  }

  #path(id: string, ...parts: string[]): string {
    if (this.#has(id)) return join(this.#folder, id, ...parts);
    const hint = 'See the runs with `reach eval list`.';
    throw new ReachError({ code: 'eval_not_found', message: `There is no eval run "${id}".`, hint });
  }

  #trialFile(id: string, folder: 'trials' | 'traces', trial: string): string {
    const file = this.#path(id, folder, `${Number(trial)}.json`);
    if (existsSync(file)) return file;
    const hint = `See its trials with \`reach eval show ${id}\`.`;
    throw new ReachError({ code: 'eval_not_found', message: `The run has no trial "${trial}".`, hint });
  }
}

async function namesIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? readdir(folder) : [];
}

async function read<S extends z.ZodType>(schema: S, file: string): Promise<z.output<S>> {
  return parse(schema, parseJson(await readFile(file, 'utf8')), file, 'eval_damaged');
}

async function write(file: string, value: unknown): Promise<void> {
  const partial = `${file}.${randomUUID()}.part`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(partial, JSON.stringify(value), { mode: 0o600, flush: true });
    await rename(partial, file);
  } catch (cause) {
    const hint = 'Check that the data folder can be written to, and that the disk has room.';
    throw new ReachError(
      { code: 'store_unwritable', message: `Cannot keep the run: ${messageOf(cause)}`, hint },
      { cause },
    );
  }
}

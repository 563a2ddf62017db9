import { randomBytes } from 'node:crypto';
import type { z } from 'zod';
import { type Failure, ReachError } from '../../base/error.js';
import { parse } from '../../config/parse.js';
import { type ScheduleConfig, scheduleConfig } from '../../config/schedule.js';
import type { Submission } from '../../journal/task.js';
import type { ScheduleRow } from '../../store/schedules.js';
import { type Actor, type Maker, requestSchema, type TaskRequest } from '../request.js';
import type { Parts } from '../wiring/parts.js';

/** A schedule as it is stored: with its time zone settled, the rights that its tasks get, and no secret. */
export type Definition = ScheduleConfig &
  Pick<Actor, 'roles' | 'domains'> &
  Pick<Submission, 'withheld'> & { timezone: string };

/** What came of the last time that a schedule was due. */
export interface LastRun {
  dueAt: number;
  outcome: 'started' | 'overlapped' | 'missed' | 'failed';
  failure?: Failure;
}

/** A task that starts by itself. */
export type Schedule = ScheduleConfig & {
  id: string;
  user: string;
  source: 'config' | 'api';
  timezone: string;
  /** Absent while it is paused, or once its pattern has no more dates. */
  nextAt?: number;
  lastRun?: LastRun;
  lastTask?: string;
  createdAt: number;
};

/** Starts a task, as `reach.submit` does. */
export type Submit = (request: TaskRequest) => Promise<{ id: string }>;

/** `reach.schedules`. They fire while a server, or a mounted handler, runs on this store. */
export class Schedules {
  readonly #parts: Parts;
  readonly #submit: Submit;
  readonly #rows: Parts['store']['schedules'];

  /** @internal */
  constructor(parts: Parts, submit: Submit) {
    this.#parts = parts;
    this.#submit = submit;
    this.#rows = parts.store.schedules;
  }

  async list(actor: Actor = {}): Promise<Schedule[]> {
    return (await this.#rows.list(actor.user)).map(scheduleOf);
  }

  async get(id: string, actor: Actor = {}): Promise<Schedule> {
    return scheduleOf(await this.#rows.get(id, actor.user));
  }

  /** Its tasks will have the maker's user, roles and domains. */
  async create(request: z.input<typeof scheduleConfig>, maker: Maker = {}): Promise<Schedule> {
    const { user = 'local' } = maker;
    this.#rows.checkRoom((await this.#rows.list(user)).length);
    const id = `sch_${randomBytes(10).toString('hex')}`;
    await this.#save({ id, owner: user, source: 'api' }, request, maker);
    return this.get(id);
  }

  /** Changes the fields that are given. If its owner does so, it takes on the rights that they have now. */
  async update(id: string, change: Partial<z.input<typeof scheduleConfig>>, maker: Maker = {}): Promise<Schedule> {
    const row = await this.#rows.changeable(id, maker.user);
    const { roles, domains, withheld, ...before }: Definition = JSON.parse(row.definition);
    // An operator who changes a user's schedule does not lend it their own rights.
    const isOwner = row.owner === maker.user;
    await this.#save(
      row,
      { ...before, paused: row.timetable === null, ...change },
      isOwner ? maker : { roles, domains, keyId: row.key_id ?? undefined },
      withheld,
    );
    return this.get(id);
  }

  async delete(id: string, actor: Actor = {}): Promise<void> {
    await this.#rows.changeable(id, actor.user);
    await this.#rows.delete(id);
  }

  /** @internal Makes the store's schedules from the config those that it has now. */
  async configure(): Promise<void> {
    const configured = this.#parts.config.schedules;
    for (const [id, { user, ...request }] of Object.entries(configured)) {
      await this.#save({ id, owner: user, source: 'config' }, request, {}).catch((error) => {
        if (!(error instanceof ReachError)) throw error;
        throw new ReachError({ ...error, code: 'invalid_config', message: `In schedules.${id}: ${error.message}` });
      });
    }
    await this.#rows.keepConfigured(configured);
  }

  /** @internal Starts the runs that are due. Any number of processes may do so at once. */
  async fireDue(now: number = Date.now()): Promise<void> {
    const due = await this.#rows.due(now);
    if (due.length === 0) return;
    const { fire } = await import('./fire.js');
    await Promise.all(due.map((row) => fire(this.#parts, this.#submit, row, now)));
  }

  /** `withheld` lists the stand-ins for secrets that its context had before. */
  async #save(
    row: Pick<ScheduleRow, 'id' | 'owner' | 'source'>,
    request: unknown,
    maker: Maker,
    withheld: string[] = [],
  ): Promise<void> {
    const given = parse(scheduleConfig, request, 'the schedule', 'invalid_request');
    const { cron, timezone = Intl.DateTimeFormat().resolvedOptions().timeZone, input, thread, context } = given;
    parse(requestSchema, { input, thread, context, user: row.owner }, 'the schedule', 'invalid_request');
    const { agents, secrets } = this.#parts;
    const stored = secrets.withhold({ context });
    const definition: Definition = {
      ...given,
      input: secrets.redact(input),
      context: stored.context,
      withheld: [...new Set([...withheld, ...(stored.withheld ?? [])])],
      agent: agents.nameOf(given.agent),
      timezone,
      roles: maker.roles,
      domains: maker.domains,
    };

    const { firstRun } = await import('./timetable.js');
    const nextAt = firstRun(definition, Date.now());
    const timing = { timetable: given.paused ? null : `${cron} ${timezone}`, next_at: given.paused ? null : nextAt };
    await this.#rows.save({ ...row, ...timing, key_id: maker.keyId ?? null, definition: JSON.stringify(definition) });
  }
}

function scheduleOf(row: ScheduleRow): Schedule {
  const { roles, domains, withheld, ...definition }: Definition = JSON.parse(row.definition);
  return {
    id: row.id,
    user: row.owner,
    source: row.source,
    ...definition,
    paused: row.timetable === null,
    nextAt: row.next_at ?? undefined,
    lastRun: row.last_run === null ? undefined : JSON.parse(row.last_run),
    lastTask: row.last_task ?? undefined,
    createdAt: row.created_at,
  };
}

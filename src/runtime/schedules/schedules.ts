import { randomBytes } from 'node:crypto';
import type { z } from 'zod';
import { type Failure, ReachError } from '../../base/error.js';
import { parse } from '../../config/parse.js';
import { type ScheduleConfig, scheduleConfig } from '../../config/schedule.js';
import type { Submission } from '../../journal/task.js';
import type { Sql } from '../../store/database.js';
import { type Maker, Owned, type OwnedRow } from '../api/owned.js';
import { type Actor, requestSchema, type TaskRequest } from '../request.js';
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

/** A schedule in the store. */
export interface ScheduleRow extends OwnedRow {
  timetable: string | null;
  next_at: number | null;
  last_task: string | null;
  last_run: string | null;
}

/** Starts a task, as `reach.submit` does. */
export type Submit = (request: TaskRequest) => Promise<{ id: string }>;

/** `reach.schedules`. They fire while a server, or a mounted handler, runs on this store. */
export class Schedules {
  readonly #parts: Parts;
  readonly #submit: Submit;
  readonly #sql: Sql;
  readonly #rows: Owned<ScheduleRow>;

  /** @internal */
  constructor(parts: Parts, submit: Submit) {
    this.#parts = parts;
    this.#submit = submit;
    this.#sql = parts.store.database;
    this.#rows = new Owned(this.#sql, 'schedule');
  }

  async list(actor: Actor = {}): Promise<Schedule[]> {
    return (await this.#rows.list(actor)).map(scheduleOf);
  }

  async get(id: string, actor: Actor = {}): Promise<Schedule> {
    return scheduleOf(await this.#rows.get(id, actor));
  }

  /** Its tasks will have the maker's user, roles and domains. */
  async create(request: z.input<typeof scheduleConfig>, maker: Maker = {}): Promise<Schedule> {
    const { user = 'local' } = maker;
    this.#rows.checkRoom((await this.#rows.list({ user })).length);
    const id = `sch_${randomBytes(10).toString('hex')}`;
    await this.#save({ id, owner: user, source: 'api' }, request, maker);
    return this.get(id);
  }

  /** Changes the fields that are given. If its owner does so, it takes on the rights that they have now. */
  async update(id: string, change: Partial<z.input<typeof scheduleConfig>>, maker: Maker = {}): Promise<Schedule> {
    const row = await this.#rows.changeable(id, maker);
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
    await this.#rows.changeable(id, actor);
    await this.#sql.execute('DELETE FROM schedules WHERE id = ?', id);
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
    for (const { id } of await this.#rows.list({}, "source = 'config'")) {
      if (!Object.hasOwn(configured, id)) await this.#sql.execute('DELETE FROM schedules WHERE id = ?', id);
    }
  }

  /** @internal Starts the runs that are due. Any number of processes may do so at once. */
  async fireDue(now: number = Date.now()): Promise<void> {
    const due = await this.#sql.query<ScheduleRow>('SELECT * FROM schedules WHERE next_at <= ? ORDER BY next_at', now);
    if (due.length === 0) return;
    const { fire } = await import('./fire.js');
    await Promise.all(due.map((row) => fire(this.#parts, this.#submit, row, now)));
  }

  /** `withheld` lists the stand-ins for secrets that its context had before. */
  async #save(
    row: Pick<OwnedRow, 'id' | 'owner' | 'source'>,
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
    // A run that is due stays due for as long as the timetable is the same, which is how a restart knows of a miss.
    const timetable = given.paused ? null : `${cron} ${timezone}`;
    await this.#sql.execute(
      `INSERT INTO schedules (id, owner, source, key_id, definition, timetable, next_at, created_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET owner = excluded.owner, key_id = excluded.key_id,
         definition = excluded.definition, timetable = excluded.timetable,
         next_at = CASE WHEN schedules.timetable = excluded.timetable THEN schedules.next_at ELSE excluded.next_at END`,
      ...[row.id, row.owner, row.source, maker.keyId ?? null, JSON.stringify(definition)],
      ...[timetable, given.paused ? null : nextAt, Date.now()],
    );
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

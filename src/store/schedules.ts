import { Owned, type OwnedRow } from './owned.js';

/** A schedule in the store. */
export interface ScheduleRow extends OwnedRow {
  timetable: string | null;
  next_at: number | null;
  last_task: string | null;
  last_run: string | null;
}

/** The tasks that start by themselves, and when each is next due. */
export class Schedules extends Owned<ScheduleRow> {
  protected readonly noun = 'schedule';

  list(user?: string): Promise<ScheduleRow[]> {
    return this.select({ 'owner = ?': user });
  }

  due(now: number): Promise<ScheduleRow[]> {
    return this.database.query('SELECT * FROM schedules WHERE next_at <= ? ORDER BY next_at', now);
  }

  /** A run that is due stays due for as long as the timetable is the same, which is how a restart knows of a miss. */
  async save(row: Omit<ScheduleRow, 'created_at' | 'last_task' | 'last_run'>): Promise<void> {
    await this.database.execute(
      `INSERT INTO schedules (id, owner, source, key_id, definition, timetable, next_at, created_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET owner = excluded.owner, key_id = excluded.key_id,
         definition = excluded.definition, timetable = excluded.timetable,
         next_at = CASE WHEN schedules.timetable = excluded.timetable THEN schedules.next_at ELSE excluded.next_at END`,
      ...[row.id, row.owner, row.source, row.key_id, row.definition, row.timetable, row.next_at, Date.now()],
    );
  }

  /** Moves a schedule on from the run that was due, unless another process has. */
  async advance(due: ScheduleRow, nextAt: number | null, task: string | null, run: object): Promise<void> {
    const update = 'UPDATE schedules SET next_at = ?, last_task = ?, last_run = ? WHERE id = ? AND next_at = ?';
    await this.database.execute(update, nextAt, task, JSON.stringify(run), due.id, due.next_at);
  }

  async delete(id: string): Promise<void> {
    await this.database.execute('DELETE FROM schedules WHERE id = ?', id);
  }
}

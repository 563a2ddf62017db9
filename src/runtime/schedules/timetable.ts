import { Cron } from 'croner';
import { messageOf, ReachError } from '../../base/error.js';

interface Timetable {
  cron: string;
  timezone: string;
}

/** The first run after a moment, or null if there is none. */
export function nextRun({ cron, timezone }: Timetable, after: number): number | null {
  return new Cron(cron, { timezone, mode: '5-or-6-parts' }).nextRun(new Date(after))?.getTime() ?? null;
}

/** Like `nextRun`, for a timetable that has not been checked. Throws `invalid_request` unless it has a run. */
export function firstRun(timetable: Timetable, after: number): number {
  try {
    new Intl.DateTimeFormat('en', { timeZone: timetable.timezone });
    const first = nextRun(timetable, after);
    if (first === null) throw new Error('it never comes due');
    return first;
  } catch (error) {
    throw new ReachError({
      code: 'invalid_request',
      message: `The timetable "${timetable.cron}" in ${timetable.timezone} cannot be used: ${messageOf(error)}`,
      hint: 'Give minute, hour, day, month and weekday, such as "0 9 * * 1-5", and a zone such as Asia/Shanghai.',
    });
  }
}

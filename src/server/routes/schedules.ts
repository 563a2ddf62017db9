import { z } from 'zod';
import { scheduleConfig } from '../../config/schedule.js';
import { route } from '../route.js';
import { failure, pageOf, time, whole } from '../schemas.js';

const { overlap, missed, paused } = scheduleConfig.shape;

/** With no defaults, so that what a change leaves out stays as it is. */
const fields = scheduleConfig.extend({ overlap: overlap.unwrap(), missed: missed.unwrap(), paused: paused.unwrap() });

const lastRun = z.object({
  dueAt: time,
  outcome: z.enum(['started', 'overlapped', 'missed', 'failed']),
  failure: failure.optional(),
});

const schedule = fields
  .extend({
    id: z.string(),
    user: z.string(),
    source: z.enum(['config', 'api']),
    timezone: z.string(),
    nextAt: time.optional(),
    lastRun: lastRun.optional(),
    lastTask: z.string().optional(),
    createdAt: time,
  })
  .meta({ id: 'Schedule' });

/** Tasks that start by themselves. */
export const scheduleRoutes = [
  route({
    method: 'post',
    path: '/v1/schedules',
    operation: 'createSchedule',
    summary: 'Start a task on a cron timetable',
    body: scheduleConfig.meta({ example: { cron: '0 9 * * 1-5', timezone: 'Asia/Shanghai', input: 'Brief me' } }),
    response: schedule,
    status: 201,
    handle: ({ reach, caller, body }) => reach.schedules.create(body, { ...caller.actor, user: caller.user }),
  }),
  route({
    method: 'get',
    path: '/v1/schedules',
    operation: 'listSchedules',
    summary: 'List schedules, with their last and next runs',
    response: pageOf(schedule),
    handle: async ({ reach, caller }) => whole(await reach.schedules.list(caller.actor)),
  }),
  route({
    method: 'get',
    path: '/v1/schedules/{id}',
    operation: 'getSchedule',
    summary: 'Get a schedule',
    response: schedule,
    handle: ({ reach, caller, params }) => reach.schedules.get(params.id, caller.actor),
  }),
  route({
    method: 'patch',
    path: '/v1/schedules/{id}',
    operation: 'updateSchedule',
    summary: 'Change, pause or resume a schedule',
    body: fields.partial().meta({ example: { paused: true } }),
    response: schedule,
    handle: async ({ reach, caller, params, body }) => {
      const { user } = await reach.schedules.get(params.id, caller.actor);
      return reach.schedules.update(params.id, body, user === caller.user ? { ...caller.actor, user } : {});
    },
  }),
  route({
    method: 'delete',
    path: '/v1/schedules/{id}',
    operation: 'deleteSchedule',
    summary: 'Delete a schedule. Its tasks stay',
    handle: ({ reach, caller, params }) => reach.schedules.delete(params.id, caller.actor),
  }),
];

import type { Schedule } from 'agent-reach';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { pulse } from '../live.js';
import { href } from '../location.js';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Action } from '../ui/action.js';
import { Badge } from '../ui/badge.js';
import { Icon } from '../ui/icon.js';
import { Page, When } from '../ui/page.js';
import { Empty, Loaded } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { ScheduleEditor } from './editor.js';

/** Tasks that start by themselves. */
export function SchedulesPage(): VNode {
  const schedules = useResource(async () => (await api().get('/v1/schedules')).items, [], pulse.value);
  const [editing, setEditing] = useState<Partial<Schedule>>();
  const create = (
    <button type="button" class="primary" onClick={() => setEditing({})}>
      <Icon name="plus" /> {t('New schedule')}
    </button>
  );
  return (
    <Page title={t('Schedules')} tools={create}>
      <Loaded from={schedules}>
        {(items) =>
          items.length > 0 ? (
            <Table
              rows={items}
              keyOf={({ id }) => id}
              columns={[
                [t('Input'), ({ input }) => input.slice(0, 200), 'wide'],
                [t('Status'), ({ paused }) => <Badge status={paused ? 'paused' : 'active'} />],
                [t('Agent'), ({ agent }) => agent],
                [t('User'), ({ user }) => user],
                [t('Timetable'), timetable],
                [t('Next run'), ({ nextAt, paused }) => (nextAt && !paused ? <When at={nextAt} /> : '–')],
                [t('Last run'), lastRun],
                [
                  t('Actions'),
                  (schedule) => <Actions schedule={schedule} edit={() => setEditing(schedule)} />,
                  'actions',
                ],
              ]}
            />
          ) : (
            <Empty icon="clock" title={t('No schedules yet')}>
              {t('A schedule starts a task on a timetable, such as a briefing every weekday at nine.')}
            </Empty>
          )
        }
      </Loaded>
      {editing && <ScheduleEditor schedule={editing} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}

function timetable({ cron, timezone }: Schedule): VNode {
  return (
    <>
      <code>{cron}</code>
      <div class="muted small">{timezone}</div>
    </>
  );
}

function lastRun({ lastRun, lastTask }: Schedule): VNode | string {
  if (!lastRun) return '–';
  const when = <When at={lastRun.dueAt} />;
  if (lastRun.outcome === 'started') return <a href={href('tasks', lastTask)}>{when}</a>;
  return (
    <span title={lastRun.failure?.message}>
      <Badge status={lastRun.outcome === 'failed' ? 'failed' : 'skipped'} /> {when}
    </span>
  );
}

function Actions({ schedule, edit }: { schedule: Schedule; edit(): void }): VNode {
  const { id, paused, source, input } = schedule;
  if (source === 'config') return <span class="muted">{t('Set in the config')}</span>;
  return (
    <>
      <Action run={() => api().patch('/v1/schedules/{id}', { params: { id }, body: { paused: !paused } })}>
        {paused ? t('Resume') : t('Pause')}
      </Action>
      <button type="button" onClick={edit}>
        {t('Edit')}
      </button>
      <Action
        confirm={{ title: t('Delete this schedule?'), detail: input.slice(0, 200) }}
        run={() => api().delete('/v1/schedules/{id}', { params: { id } })}
      >
        {t('Delete')}
      </Action>
    </>
  );
}

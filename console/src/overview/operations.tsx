import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../format.js';
import { pulse } from '../live.js';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Action } from '../ui/action.js';
import { statusName } from '../ui/badge.js';
import { Card, Facts } from '../ui/page.js';
import { Loaded, Notice, Problem } from '../ui/states.js';
import { Table } from '../ui/table.js';

const UNFINISHED = ['queued', 'running', 'waiting'] as const;
const MOST_FAULTS = 20;

/** What is under way now, and on which nodes. */
export function Workers(): VNode {
  const workers = useResource(() => api().get('/v1/workers'), [], pulse.value);
  return (
    <Card title={t('Workers')}>
      <Loaded from={workers}>
        {({ items, backlog }) => (
          <>
            <Facts of={UNFINISHED.map((status) => [statusName(status), count(backlog[status])])} />
            <Table
              rows={items}
              keyOf={({ name }) => name}
              empty={t('This server runs its tasks itself. With PostgreSQL, each worker is listed here.')}
              columns={[
                [t('Node'), ({ name }) => <code>{name.slice(0, 8)}</code>, 'wide'],
                [t('Running'), ({ running }) => running, 'number'],
                [t('Slots'), ({ slots }) => slots, 'number'],
              ]}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

/** Checks the record on request, since that reads all of it. */
export function Audit(): VNode {
  const [verdict, setVerdict] = useState<VNode>();
  return (
    <Card title={t('Audit')} tools={<Action run={async () => setVerdict(await verify())}>{t('Verify')}</Action>}>
      {verdict ?? <p class="muted">{t('Check that no event has been changed or removed since it was written.')}</p>}
    </Card>
  );
}

async function verify(): Promise<VNode> {
  const { ok, faults, tasks, events, unsigned } = await api().post('/v1/audit/verify');
  return (
    <>
      <Notice tone={ok ? 'good' : 'bad'}>
        <strong>{ok ? t('The record is intact') : t('Faults in the record: {count}', { count: faults.length })}</strong>
        <p>{t('Checked {events} events of {tasks} tasks.', { events: count(events), tasks: count(tasks) })}</p>
        {unsigned.length > 0 && (
          <p>{t('Tasks whose last events are not signed: {count}', { count: unsigned.length })}</p>
        )}
      </Notice>
      {faults.slice(0, MOST_FAULTS).map((fault) => (
        <Problem key={fault.message} failure={fault} />
      ))}
    </>
  );
}

import type { Overview } from 'agent-reach';
import type { VNode } from 'preact';
import { count, money, percent, seconds } from '../format.js';
import { pulse } from '../live.js';
import { href, place, setQuery } from '../location.js';
import { useResource } from '../resource.js';
import { api, me } from '../session.js';
import { t } from '../text.js';
import { Icon } from '../ui/icon.js';
import { Card, chosen, Facts, Page, Tabs, When } from '../ui/page.js';
import { Loaded } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { Chart } from './chart.js';
import { Audit, Workers } from './operations.js';

const PERIODS = { hour: '1 hour', day: '24 hours', week: '7 days', month: '30 days' } as const;
const HOURS = { hour: 1, day: 24, week: 168, month: 720 };
const DIMENSIONS = { agent: 'Agent', model: 'Model', user: 'User' } as const;

/** An overview reads every task of its period, so it keeps to a twentieth of the server's time. */
const REST = 19;

type Figures = Overview['total'];

/** How the reader's tasks are doing or, for an admin, everyone's. */
export function OverviewPage(): VNode {
  const { agent, model, user } = place.value.query;
  const filter = { agent, model, user };
  const query = { ...filter, hours: HOURS[chosen('period', PERIODS, 'day')] };
  const overview = useResource(() => api().get('/v1/overview', { query }), Object.values(query), pulse.value, REST);
  const tools = (
    <>
      {Object.entries(filter).map(
        ([name, value]) =>
          value && (
            <button key={name} type="button" title={t('Clear the filters')} onClick={() => setQuery({ [name]: '' })}>
              {value} <Icon name="close" />
            </button>
          ),
      )}
      <Tabs name="period" views={PERIODS} usual="day" />
    </>
  );
  return (
    <Page title={t('Overview')} tools={tools}>
      <Loaded from={overview}>
        {(data) => (
          <>
            <Totals total={data.total} />
            <Charts series={data.series} />
            <Breakdown by={data.by} />
            <div class="tiles wide">
              <Failures failures={data.failures} />
              <Alerts alerts={data.alerts} />
              {me().admin && <Workers />}
              {me().admin && <Audit />}
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function failureRate({ completed, failed }: Figures): string {
  return percent(failed / (completed + failed));
}

/** A plus says that some calls have no known price. */
function costOf({ cost, unpricedCalls }: Figures): string {
  if (unpricedCalls === 0) return money(cost);
  return cost === 0 ? money(undefined) : `${money(cost)}+`;
}

function Totals({ total }: { total: Figures }): VNode {
  return (
    <Facts
      class="large"
      of={[
        [t('Tasks'), count(total.tasks)],
        [t('Failure rate'), failureRate(total)],
        [t('Median time'), seconds(total.medianSeconds)],
        [t('p95 time'), seconds(total.p95Seconds)],
        [t('Tokens'), count(total.tokens)],
        [t('Cost'), costOf(total)],
      ]}
    />
  );
}

function Charts({ series }: { series: Overview['series'] }): VNode {
  return (
    <div class="tiles">
      <Chart title={t('Throughput')} points={series} format={count} layers={[[t('Tasks'), 'info', (at) => at.tasks]]} />
      <Chart
        title={t('Latency')}
        points={series}
        format={seconds}
        layers={[
          ['p95', 'faint', (at) => at.p95Seconds],
          ['p50', 'info', (at) => at.medianSeconds],
        ]}
      />
      <Chart
        title={t('Queue depth')}
        points={series}
        format={count}
        layers={[[t('Queued'), 'info', (at) => at.queued]]}
      />
      <Chart title={t('Failures')} points={series} format={count} layers={[[t('Failed'), 'bad', (at) => at.failed]]} />
      <Chart title={t('Cost')} points={series} format={money} layers={[['USD', 'teal', (at) => at.cost]]} />
      <Chart title={t('Tokens')} points={series} format={count} layers={[[t('Tokens'), 'teal', (at) => at.tokens]]} />
    </div>
  );
}

function Breakdown({ by }: { by: Overview['by'] }): VNode {
  const dimension = chosen('by', DIMENSIONS);
  const { page, query } = place.value;
  const most = by[dimension][0]?.tasks ?? 1;
  return (
    <>
      <Tabs name="by" views={DIMENSIONS} />
      <Table
        rows={by[dimension]}
        keyOf={({ name }) => name}
        empty={t('No tasks in this period.')}
        columns={[
          [
            t(DIMENSIONS[dimension]),
            ({ name }) => <a href={href(page, undefined, { ...query, [dimension]: name })}>{name}</a>,
          ],
          [t('Share'), ({ tasks }) => <div class="bar" style={{ width: percent(tasks / most) }} />, 'wide'],
          [t('Tasks'), ({ tasks }) => count(tasks), 'number'],
          [t('Failure rate'), failureRate, 'number'],
          [t('Median time'), (row) => seconds(row.medianSeconds), 'number'],
          [t('p95 time'), (row) => seconds(row.p95Seconds), 'number'],
          [t('Tokens'), ({ tokens }) => count(tokens), 'number'],
          [t('Cost'), costOf, 'number'],
        ]}
      />
    </>
  );
}

function Failures({ failures }: { failures: Overview['failures'] }): VNode {
  return (
    <Card title={t('Why tasks failed')}>
      {failures.length === 0 && <p class="muted">{t('None in this period.')}</p>}
      {failures.map(({ code, tasks, latest }) => (
        <div key={code} class="row">
          <code class="grow">{code}</code>
          <span>{count(tasks)}</span>
          <a href={href('tasks', latest)}>{t('Latest')}</a>
        </div>
      ))}
    </Card>
  );
}

function Alerts({ alerts }: { alerts: Overview['alerts'] }): VNode {
  return (
    <Card title={t('Alerts')}>
      {alerts.length === 0 && <p class="muted">{t('None in this period.')}</p>}
      {alerts.map(({ taskId, at, message }, index) => (
        <div key={index} class="row">
          <span class="grow">{message}</span>
          <a href={href('tasks', taskId)}>
            <When at={at} />
          </a>
        </div>
      ))}
    </Card>
  );
}

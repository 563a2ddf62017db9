import type { RunSummary } from 'agent-reach/evals';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { pulse } from '../live.js';
import { href, place } from '../location.js';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Badge } from '../ui/badge.js';
import { Page, When } from '../ui/page.js';
import { Empty, Loaded } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';
import { ComparisonView } from './comparison.js';
import { metricName, metricValue } from './metrics.js';
import { RunView, runName } from './run.js';

const PAGE_SIZE = 50;
const SHOWN = ['completion', 'stability', 'tokens', 'cost'] as const;

/** The runs of `reach eval`, one of them, or two side by side. */
export function EvalsPage(): VNode {
  const { id, query } = place.value;
  if (!id) return <Runs />;
  return query.later ? <ComparisonView id={id} later={query.later} /> : <RunView key={id} id={id} />;
}

function Runs(): VNode {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const runs = useResource(() => api().get('/v1/evals', { query: { limit } }), [], `${pulse.value} ${limit}`);
  const [picked, setPicked] = useState<string[]>([]);
  const [later, earlier] = runs.data?.items.filter(({ id }) => picked.includes(id)) ?? [];

  function picker(run: RunSummary): VNode {
    const others = picked.filter((id) => id !== run.id);
    const toggle = (): void => setPicked(others.length < picked.length ? others : [...others.slice(-1), run.id]);
    return <input type="checkbox" aria-label={runName(run)} checked={picked.includes(run.id)} onChange={toggle} />;
  }

  const compare =
    earlier && later ? (
      <a class="button primary" href={href('evals', earlier.id, { later: later.id })}>
        {t('Compare')}
      </a>
    ) : (
      <span class="muted">{t('Tick two runs to compare them')}</span>
    );
  return (
    <Page title={t('Evals')} tools={!!runs.data?.items[1] && compare}>
      <Loaded from={runs}>
        {({ items }) =>
          items.length > 0 ? (
            <Table rows={items} keyOf={({ id }) => id} columns={[[t('Compare'), picker], ...columns()]} />
          ) : (
            <Empty icon="flask" title={t('No eval runs yet')}>
              {t('Run a suite, and its results appear here:')} <code>reach eval bundled</code>
            </Empty>
          )
        }
      </Loaded>
      {runs.data?.next && (
        <button type="button" onClick={() => setLimit(limit + PAGE_SIZE)}>
          {t('Show more')}
        </button>
      )}
    </Page>
  );
}

function columns(): Column<RunSummary>[] {
  return [
    [t('Suite'), (run) => <a href={href('evals', run.id)}>{runName(run)}</a>, 'wide'],
    [t('Status'), ({ status }) => <Badge status={status} />],
    [t('Model'), ({ models }) => models.join(', ')],
    [t('Trials'), ({ progress }) => `${progress.done} / ${progress.total}`, 'number'],
    ...SHOWN.map(
      (name): Column<RunSummary> => [metricName(name), (run) => metricValue(name, run.metrics[name]), 'number'],
    ),
    [t('Started'), ({ startedAt }) => <When at={startedAt} />, 'number'],
  ];
}

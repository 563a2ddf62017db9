import type { Comparison, RunSummary } from 'agent-reach/evals';
import type { VNode } from 'preact';
import { percent } from '../format.js';
import { href } from '../location.js';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Badge } from '../ui/badge.js';
import { Page } from '../ui/page.js';
import { Loaded, Notice } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { ALL_METRICS, metricName, metricValue } from './metrics.js';
import { runName } from './run.js';

/** Two runs, case by case. */
export function ComparisonView({ id, later }: { id: string; later: string }): VNode {
  const params = { id, later };
  const comparison = useResource(() => api().get('/v1/evals/{id}/compare/{later}', { params }), [id, later]);
  return (
    <Page within={['evals', t('Evals')]} title={t('Compare')}>
      <Loaded from={comparison}>{(data) => <Findings {...data} />}</Loaded>
    </Page>
  );
}

function Findings({ before, after, regressed, completion, metrics, cases, skipped }: Comparison): VNode {
  const { value, low, high } = completion.change;
  const change = { value: percent(value), low: percent(low), high: percent(high) };
  const link = (run: RunSummary): VNode => <a href={href('evals', run.id)}>{runName(run)}</a>;
  return (
    <>
      <p>
        {link(before)} → {link(after)}
      </p>
      <Notice tone={regressed ? 'bad' : 'good'}>
        <strong>{regressed ? t('The later run is a regression') : t('No regression')}</strong>
        <p>{t('Completion changed by {value} (95% interval: {low} to {high}).', change)}</p>
      </Notice>
      <div class="tiles wide top">
        <Table
          rows={cases}
          keyOf={({ id }) => id}
          empty={t('The runs have no case in common.')}
          columns={[
            [t('Case'), ({ id }) => <code>{id}</code>, 'wide'],
            [t('Before'), ({ before }) => `${before.passed} / ${before.trials}`, 'number'],
            [t('After'), ({ after }) => `${after.passed} / ${after.trials}`, 'number'],
            [t('Verdict'), ({ verdict, newViolation }) => <Badge status={newViolation ? 'violation' : verdict} />],
          ]}
        />
        <Table
          rows={ALL_METRICS}
          keyOf={(name) => name}
          columns={[
            [t('Metric'), metricName, 'wide'],
            [t('Before'), (name) => metricValue(name, metrics.before[name]), 'number'],
            [t('After'), (name) => metricValue(name, metrics.after[name]), 'number'],
          ]}
        />
      </div>
      {skipped.length > 0 && (
        <p class="muted">
          {t('Changed, or in only one run: {cases}', { cases: skipped.map(({ id }) => id).join(', ') })}
        </p>
      )}
    </>
  );
}

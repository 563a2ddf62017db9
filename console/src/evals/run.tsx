import type { EvalRun, RunSummary, Trial } from 'agent-reach/evals';
import type { VNode } from 'preact';
import { place, setQuery } from '../location.js';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Badge } from '../ui/badge.js';
import { Dialog } from '../ui/dialog.js';
import { Icon } from '../ui/icon.js';
import { Card, chosen, Facts, Page, Tabs } from '../ui/page.js';
import { Empty, Loaded, Notice } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { ALL_METRICS, metricName, metricValue } from './metrics.js';
import { Traces, TrialView } from './trial.js';

const VIEWS = { cases: 'Cases', sample: 'Judged sample' } as const;

/** What a run is called. */
export function runName({ suite, label }: RunSummary): string {
  return label ? `${suite} · ${label}` : suite;
}

/** One run: its metrics, its trials, and the judge's verdicts for a person to confirm. */
export function RunView({ id }: { id: string }): VNode {
  const run = useResource(() => api().get('/v1/evals/{id}', { params: { id } }), []);
  const View = chosen('view', VIEWS) === 'cases' ? Cases : Sample;
  return (
    <Page
      within={['evals', t('Evals')]}
      title={run.data && runName(run.data)}
      tools={run.data && <Badge status={run.data.status} />}
    >
      <Loaded from={run}>
        {(data) => (
          <>
            <Facts
              class="large"
              of={ALL_METRICS.map((name) => [metricName(name), metricValue(name, data.metrics[name])])}
            />
            {data.missed.map(({ metric, threshold }) => (
              <Notice key={metric} tone="bad">
                {t('{metric} missed its threshold of {value}.', {
                  metric: metricName(metric),
                  value: metricValue(metric, threshold),
                })}
              </Notice>
            ))}
            {data.judgedTrials > 0 && (
              <p class="muted">
                {t('Verdicts that rest on a judge model alone: {count}', { count: data.judgedTrials })}
              </p>
            )}
            <Tabs name="view" views={VIEWS} />
            <View run={data} reload={run.reload} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

interface Props {
  run: EvalRun;
  reload(): Promise<void>;
}

function Cases({ run, reload }: Props): VNode {
  const open = run.trials.find(({ id }) => id === place.value.query.trial);
  const marks = new Map(run.cases.map(({ id }) => [id, [] as VNode[]]));
  for (const trial of run.trials) marks.get(trial.case)?.push(<Mark key={trial.id} trial={trial} />);
  return (
    <>
      <Table
        rows={run.cases}
        keyOf={({ id }) => id}
        columns={[
          [t('Case'), ({ id }) => <code>{id}</code>],
          [t('Trials'), ({ id }) => marks.get(id)],
          [t('Passed'), ({ passed, trials }) => `${passed} / ${trials}`, 'number'],
          [t('Input'), ({ input }) => input.join(' → ').slice(0, 200), 'wide'],
        ]}
      />
      {open && (
        <Dialog title={trialName(open)} onClose={() => setQuery({ trial: '' })}>
          <TrialView run={run} trial={open} reload={reload} />
          <Traces id={run.id} trial={open.id} />
        </Dialog>
      )}
    </>
  );
}

function trialName(trial: Trial): string {
  return `${trial.case} #${trial.repeat}`;
}

function Mark({ trial }: { trial: Trial }): VNode {
  const label = `${trialName(trial)}: ${trial.passed ? t('Passed') : t('Failed')}`;
  return (
    <button
      type="button"
      class={trial.passed ? 'mark good' : 'mark bad'}
      aria-label={label}
      title={label}
      onClick={() => setQuery({ trial: trial.id })}
    >
      <Icon name={trial.passed ? 'check' : 'close'} />
    </button>
  );
}

function Sample({ run, reload }: Props): VNode {
  const trials = run.trials.filter(({ id }) => run.sample.includes(id));
  if (trials.length === 0) {
    return (
      <Empty icon="flask" title={t('Nothing to confirm')}>
        {t('When a model judges cases by a rubric, a sample of its verdicts is put up here.')}
      </Empty>
    );
  }
  return (
    <div class="tiles wide">
      {trials.map((trial) => (
        <Card key={trial.id} title={trialName(trial)}>
          <TrialView run={run} trial={trial} reload={reload} />
        </Card>
      ))}
    </div>
  );
}

import type { Span } from 'agent-reach';
import type { EvalRun, Trial } from 'agent-reach/evals';
import type { VNode } from 'preact';
import { asText } from '../format.js';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Action } from '../ui/action.js';
import { Badge } from '../ui/badge.js';
import { Code } from '../ui/code.js';
import { Loaded, Problem } from '../ui/states.js';

/** What a trial was asked, what it said, and how that was marked. */
export function TrialView({ run, trial, reload }: { run: EvalRun; trial: Trial; reload(): Promise<void> }): VNode {
  const { failure, judged, checks } = trial;
  const review = (passed: boolean): Promise<void> =>
    api()
      .post('/v1/evals/{id}/trials/{trial}/review', { params: { id: run.id, trial: trial.id }, body: { passed } })
      .then(reload);
  return (
    <>
      <Code label={t('Input')} value={run.cases.find(({ id }) => id === trial.case)?.input.join('\n')} />
      <Code label={t('Output')} value={trial.output} />
      {checks.map(({ expected, passed, found }, at) => (
        <p key={at}>
          <Badge status={passed ? 'passed' : 'failed'} /> {expected} <span class="muted">{found}</span>
        </p>
      ))}
      {failure && <Problem failure={{ message: failure.reason, code: failure.class }} />}
      {judged && (
        <div class="row">
          <span class="muted">{judged.model}</span> <Badge status={judged.passed ? 'passed' : 'failed'} />
          {judged.review && <span class="muted">{judged.review.by}</span>}
          {judged.review && <Badge status={judged.review.passed ? 'passed' : 'failed'} />}
          <span class="grow" />
          <Action run={() => review(judged.passed)}>{t('Agree')}</Action>
          <Action run={() => review(!judged.passed)}>{t('Overrule')}</Action>
        </div>
      )}
    </>
  );
}

/** The steps of a trial, as an outline. */
export function Traces({ id, trial }: { id: string; trial: string }): VNode {
  const traces = useResource(
    () => api().get('/v1/evals/{id}/trials/{trial}/traces', { params: { id, trial } }),
    [trial],
  );
  return (
    <Loaded from={traces}>
      {({ items }) => <Code label={t('Trace')} value={items.flatMap((span) => outline(span)).join('\n')} />}
    </Loaded>
  );
}

function outline({ name, output, failure, children }: Span, indent = ''): string[] {
  const result = (failure?.message ?? asText(output)).slice(0, 300).replace(/\s+/g, ' ');
  return [`${indent}${name} → ${result}`, ...children.flatMap((child) => outline(child, `${indent}  `))];
}

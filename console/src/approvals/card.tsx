import type { Approval } from 'agent-reach';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { age, revealed } from '../format.js';
import { href } from '../location.js';
import { useResource } from '../resource.js';
import { api, isRefused } from '../session.js';
import { t } from '../text.js';
import { Action } from '../ui/action.js';
import { Badge } from '../ui/badge.js';
import { Code } from '../ui/code.js';
import { Form } from '../ui/form.js';
import { Icon } from '../ui/icon.js';
import { failureOf, Notice, Problem } from '../ui/states.js';
import { backgroundOf } from './background.js';

const DIFF_LINES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'muted' };

/** A call that waits for a yes, with all that it takes to judge it. */
export function ApprovalCard({ approval, namesTask }: { approval: Approval; namesTask?: boolean }): VNode {
  const { id, taskId, tool, reason, diff, dangerous, approvers, expiresAt } = approval;
  const { data, error } = useResource(() => backgroundOf(taskId), [id]);
  return (
    <article class="card approval" aria-label={t('Approval for {tool}', { tool })}>
      <div class="row">
        <Icon name="shield" />
        <h2 class="mono">{tool}</h2>
        {dangerous && <Badge status="dangerous" />}
        <span class="grow" />
        {expiresAt && <span class="muted small">{t('Expires {when}', { when: age(expiresAt) })}</span>}
      </div>
      {namesTask && data && (
        <p class="clip muted">
          {data.task.agent} · {data.task.speaker ?? data.task.user} ·{' '}
          <a href={href('tasks', taskId)}>{data.task.input.slice(0, 200)}</a>
        </p>
      )}
      <p>{reason}</p>
      {data && data.sources.length > 0 && <Sources sources={data.sources} />}
      {isRefused(error) && <p class="muted">{t('You may answer this call, but not see what its task has read.')}</p>}
      {!data && error !== undefined && !isRefused(error) && <Problem failure={failureOf(error)} />}
      <Arguments approval={approval} />
      {diff && <Diff diff={diff} />}
      {approvers && <p class="muted">{t('Takes one of these roles: {roles}', { roles: approvers.join(', ') })}</p>}
      {/* Nobody should say yes before the warning above has had its chance. */}
      {data || error !== undefined ? <Decision approval={approval} /> : <p class="muted">{t('Loading…')}</p>}
    </article>
  );
}

function Arguments({ approval }: { approval: Approval }): VNode {
  return <Code label={t('Arguments')} value={revealed(JSON.stringify(approval.args, null, 2))} />;
}

function Sources({ sources }: { sources: string[] }): VNode {
  return (
    <Notice tone="warn">
      <strong>{t('It has read untrusted content, which may have steered this call')}</strong>
      {sources.map((source) => (
        <p key={source} class="mono">
          {revealed(source)}
        </p>
      ))}
    </Notice>
  );
}

function Diff({ diff }: { diff: string }): VNode {
  const lines = diff.trimEnd().split(/\r?\n/);
  const start = lines.findIndex((line) => line.startsWith('@@'));
  return (
    <div class="code">
      <div class="label">{t('Changes')}</div>
      <pre class="diff" tabIndex={0}>
        {lines.map((line, at) => (
          <span key={at} class={at < start ? 'muted' : DIFF_LINES[line.charAt(0)]}>
            {revealed(line)}
          </span>
        ))}
      </pre>
    </div>
  );
}

function Decision({ approval }: { approval: Approval }): VNode {
  const { id, tool, dangerous, outcomeUnknown } = approval;
  const [stage, setStage] = useState<'open' | 'denying' | 'answered'>('open');

  async function decide(body: { decision: 'approve' | 'deny'; reason?: string; confirm?: boolean }): Promise<void> {
    await api().post('/v1/approvals/{id}', { params: { id }, body });
    setStage('answered');
  }

  if (stage === 'answered') return <p class="muted">{t('Answered.')}</p>;
  if (stage === 'denying') {
    return (
      <Form class="row decision" submit={({ reason }) => decide({ decision: 'deny', reason })}>
        <input
          name="reason"
          class="grow"
          aria-label={t('Reason')}
          placeholder={t('Tell the agent why (optional)')}
          ref={focusOnce}
        />
        <button type="button" onClick={() => setStage('open')}>
          {t('Back')}
        </button>
        <button type="submit" class="danger">
          {t('Deny')}
        </button>
      </Form>
    );
  }
  const detail = (
    <>
      <p>{t('It can do harm that cannot be undone.')}</p>
      <Arguments approval={approval} />
    </>
  );
  return (
    <div class="row decision">
      <Action
        class="primary"
        confirm={dangerous && { title: t('Really run {tool}?', { tool }), detail }}
        run={() => decide({ decision: 'approve', confirm: dangerous })}
      >
        {outcomeUnknown ? t('Run it again') : t('Approve')}
      </Action>
      <button type="button" onClick={() => setStage('denying')}>
        {t('Deny…')}
      </button>
    </div>
  );
}

function focusOnce(input: HTMLElement | null): void {
  input?.focus();
}

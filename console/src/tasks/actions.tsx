import type { Task } from 'agent-reach';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { gist } from '../format.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Action } from '../ui/action.js';
import { Code } from '../ui/code.js';
import { Dialog } from '../ui/dialog.js';
import { save } from './download.js';
import { Fork } from './fork.js';
import { hasEnded } from './status.js';

/** What can be done with a task as it stands. */
export function TaskActions({ task }: { task: Task }): VNode {
  const [report, setReport] = useState<{ title: string; body: VNode }>();
  const { id } = task;

  if (!hasEnded(task)) {
    const confirm = { title: t('Cancel this task?'), detail: t('It stops for good. What it has done stays done.') };
    return (
      <Action confirm={confirm} run={() => api().post('/v1/tasks/{id}/cancel', { params: { id } })}>
        {t('Cancel')}
      </Action>
    );
  }
  const confirm = { title: t('Roll back this task?'), detail: t('Each of its calls that can be undone is undone.') };
  return (
    <>
      <Action run={async () => setReport({ title: t('Replay'), body: await replay(id) })}>{t('Replay')}</Action>
      <Fork id={id} />
      <Action confirm={confirm} run={async () => setReport({ title: t('Roll back'), body: await rollBack(id) })}>
        {t('Roll back')}
      </Action>
      <Action run={() => exportTask(id)}>{t('Export')}</Action>
      {report && (
        <Dialog title={report.title} onClose={() => setReport(undefined)}>
          {report.body}
        </Dialog>
      )}
    </>
  );
}

async function replay(id: string): Promise<VNode> {
  const report = await api().post('/v1/tasks/{id}/replay', { params: { id } });
  if (report.same) return <p>{t("Today's config takes the same {steps} steps.", { steps: report.steps })}</p>;
  return <Code label={t("Where today's config first differs")} value={report.difference} />;
}

async function rollBack(id: string): Promise<VNode> {
  const { undone, remaining } = await api().post('/v1/tasks/{id}/rollback', { params: { id } });
  if (undone.length + remaining.length === 0) return <p>{t('There was nothing to undo.')}</p>;
  const gone = undone.map(({ tool, args }) => `${tool}  ${gist(args)}`);
  const left = remaining.map(({ tool, args, reason }) => `${tool}  ${gist(args)}\n  ${reason}`);
  return (
    <>
      {gone.length > 0 && <Code label={t('Undone')} value={gone.join('\n')} />}
      {left.length > 0 && <Code label={t('Still stands')} value={left.join('\n')} />}
    </>
  );
}

async function exportTask(id: string): Promise<void> {
  save(JSON.stringify(await api().get('/v1/tasks/{id}/export', { params: { id } })), `${id}.json`);
}

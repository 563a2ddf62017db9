import type { StoredEvent, Task } from 'agent-reach';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { PendingCard } from '../approvals/pending.js';
import { count, duration, gist, money, seconds } from '../format.js';
import { useJournal } from '../journal.js';
import { href } from '../location.js';
import { t } from '../text.js';
import { Badge } from '../ui/badge.js';
import { Code } from '../ui/code.js';
import { Icon } from '../ui/icon.js';
import { Markdown } from '../ui/markdown.js';
import { Problem } from '../ui/states.js';
import { type Entry, transcriptOf } from './transcript.js';

const UNFINISHED: Record<string, Task['status']> = { 'task.submitted': 'queued', 'task.waiting': 'waiting' };

/** A message and all that the agent did about it. */
export function Turn({ task }: { task: Task }): VNode {
  const journal = useJournal(task.id);
  const last = journal?.events.at(-1);
  const ending = last?.type === 'task.finished' ? last : undefined;
  return (
    <div class="turn">
      <p class="said">
        {task.speaker && <strong>{task.speaker}: </strong>}
        {task.input}
      </p>
      {journal &&
        [...transcriptOf(journal)].map(([key, entry]) => <EntryView key={key} entry={entry} ended={!!ending} />)}
      {ending?.status === 'failed' && <Problem failure={ending.failure} />}
      <div class="row muted small">
        {last && ending?.status !== 'completed' && (
          <Badge status={ending?.status ?? UNFINISHED[last.type] ?? 'running'} />
        )}
        <span>{[task.agent, ...(ending ? usageOf(ending) : [])].join(' · ')}</span>
        <a href={href('tasks', task.id)}>{t('Trace')}</a>
      </div>
    </div>
  );
}

function usageOf({ usage }: StoredEvent<'task.finished'>): string[] {
  const tokens = t('{count} tokens', { count: count(usage.inputTokens + usage.outputTokens) });
  return [seconds(usage.seconds), tokens, ...(usage.cost ? [money(usage.cost)] : [])];
}

function EntryView({ entry, ended }: { entry: Entry; ended: boolean }): VNode {
  switch (entry.kind) {
    case 'text':
      return <Markdown text={entry.text} />;
    case 'pending':
      return <PendingCard pending={entry.pending} />;
    case 'call':
      return <Call call={entry} ended={ended} />;
    case 'handover':
      return (
        <Step icon="agent" name={entry.agent} gist={gist(entry.input)}>
          <Code label={t('Input')} value={entry.input} />
        </Step>
      );
    case 'answer':
      return (
        <>
          <Markdown text={entry.question} />
          <p class="said">{entry.text}</p>
        </>
      );
    case 'decision': {
      const { decision, by, reason, expired } = entry.answer;
      const answered = decision === 'approve' ? '{by} approved {tool}' : '{by} denied {tool}';
      return (
        <p class="muted small">
          <Icon name="shield" /> {t(expired ? 'Nobody approved {tool} in time' : answered, { by, tool: entry.tool })}
          {reason && `: ${reason}`}
        </p>
      );
    }
  }
}

function Call({ call, ended }: { call: Extract<Entry, { kind: 'call' }>; ended: boolean }): VNode {
  const { name, args, result } = call;
  const end = (
    <>
      {result && <span class="muted small">{duration(result.durationMs)}</span>}
      {result?.status !== 'ok' && <Badge status={result?.status ?? (ended ? 'cancelled' : 'running')} />}
    </>
  );
  return (
    <Step icon="tool" name={name} gist={gist(args)} end={end}>
      <Code label={t('Arguments')} value={args} />
      {result?.error && <Problem failure={result.error} />}
      {result?.status === 'ok' && <Code label={t('Result')} value={result.text ?? result.data} />}
    </Step>
  );
}

interface StepProps {
  icon: 'tool' | 'agent';
  name: string;
  gist: string;
  end?: VNode;
  children: ComponentChildren;
}

/** Its details are rendered only while it is open, since a long task has hundreds. */
function Step({ icon, name, gist, end, children }: StepProps): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details class="step" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name={icon} />
        <span class="mono">{name}</span>
        <span class="grow clip muted">{gist}</span>
        {end}
      </summary>
      {open && <div class="stack">{children}</div>}
    </details>
  );
}

import type { StoredEvent, Task } from 'agent-reach';
import type { VNode } from 'preact';
import { PendingCard } from '../approvals/pending.js';
import { count, money, seconds } from '../format.js';
import { useJournal } from '../journal.js';
import { href } from '../location.js';
import { useResource } from '../resource.js';
import { api, me } from '../session.js';
import { t } from '../text.js';
import { Badge } from '../ui/badge.js';
import { Code } from '../ui/code.js';
import { Markdown } from '../ui/markdown.js';
import { chosen, Facts, Page, Tabs, When } from '../ui/page.js';
import { Loaded, Notice, Problem } from '../ui/states.js';
import { TaskActions } from './actions.js';
import { Artifacts } from './artifacts.js';
import { Events } from './events.js';
import { Graphs } from './graph.js';
import { Waterfall } from './waterfall.js';

const VIEWS = { trace: 'Trace', output: 'Output', artifacts: 'Artifacts', events: 'Events' } as const;

/** One task, live. */
export function TaskView({ id }: { id: string }): VNode {
  const events = useJournal(id)?.events ?? [];
  const task = useResource(() => api().get('/v1/tasks/{id}', { params: { id } }), [], events.length);
  return (
    <Page
      within={['tasks', t('Tasks')]}
      title={task.data?.input.slice(0, 200)}
      tools={task.data && <TaskActions task={task.data} />}
    >
      <Loaded from={task}>{(loaded) => <Body task={loaded} events={events} />}</Loaded>
    </Page>
  );
}

function Body({ task, events }: { task: Task; events: StoredEvent[] }): VNode {
  const view = chosen('view', VIEWS);
  return (
    <>
      <Summary task={task} submitted={events[0]} />
      {task.status === 'failed' && <Problem failure={task.failure} />}
      <Warnings events={events} />
      {task.status === 'waiting' && task.pending.map((pending) => <PendingCard key={pending.id} pending={pending} />)}
      <Tabs name="view" views={VIEWS} />
      {view === 'trace' && <Graphs events={events} />}
      {view === 'trace' && <Waterfall task={task} events={events} />}
      {view === 'output' && <Output task={task} />}
      {view === 'artifacts' && <Artifacts id={task.id} events={events} />}
      {view === 'events' && <Events events={events} />}
    </>
  );
}

function Summary({ task, submitted }: { task: Task; submitted?: StoredEvent }): VNode {
  const { usage, thread, user } = task;
  const original = submitted?.type === 'task.submitted' ? submitted.fork?.of : undefined;
  const isMine = (task.speaker ?? user) === me().user;
  const conversation = isMine ? href('chat', thread) : href('tasks', undefined, { user, thread });
  return (
    <Facts
      of={[
        [t('Status'), <Badge key="status" status={task.status} />],
        [t('Agent'), task.agent],
        [t('User'), task.speaker ?? user],
        [t('Started'), <When key="started" at={task.createdAt} />],
        [t('Time'), seconds(usage.seconds)],
        [t('Model calls'), usage.steps],
        [t('Tool calls'), usage.toolCalls],
        [t('Tokens in / out'), `${count(usage.inputTokens)} / ${count(usage.outputTokens)}`],
        [t('Cost'), money(usage.cost)],
        [t('Thread'), thread && <a href={conversation}>{t('Open')}</a>],
        [t('Forked from'), original && <a href={href('tasks', original)}>{original}</a>],
      ]}
    />
  );
}

function Warnings({ events }: { events: StoredEvent[] }): VNode | null {
  const messages = events.flatMap((event) =>
    event.type === 'alert.raised' || event.type === 'anomaly.found' ? event.message : [],
  );
  return messages.length > 0 ? <Notice tone="warn">{[...new Set(messages)].join('\n')}</Notice> : null;
}

function Output({ task: { input, output } }: { task: Task }): VNode {
  return (
    <div class="card">
      <Code label={t('Input')} value={input} />
      <div class="label">{t('Output')}</div>
      {typeof output === 'string' ? <Markdown text={output || t('Nothing yet.')} /> : <Code value={output} />}
    </div>
  );
}

import type { Task } from 'agent-reach';
import type { VNode } from 'preact';
import { useAgentNames } from '../capabilities.js';
import { count, money, seconds } from '../format.js';
import { href, place } from '../location.js';
import { me } from '../session.js';
import { t } from '../text.js';
import { Badge, statusName } from '../ui/badge.js';
import { QueryInput, QuerySelect } from '../ui/form.js';
import { Page, When } from '../ui/page.js';
import { Empty, Loaded } from '../ui/states.js';
import { VirtualList } from '../ui/virtual-list.js';
import { type Filter, useTaskList } from './list.js';
import { TASK_STATUSES } from './status.js';
import { TaskView } from './task.js';

/** The list of tasks, or one of them. */
export function TasksPage(): VNode {
  const { id, query } = place.value;
  if (id) return <TaskView key={id} id={id} />;
  const { agent, user, thread } = query;
  const filter = { status: TASK_STATUSES.find((status) => status === query.status), agent, user, thread };
  return (
    <Page title={t('Tasks')} tools={<Filters />} class="flush">
      <List key={JSON.stringify(filter)} filter={filter} />
    </Page>
  );
}

function Filters(): VNode {
  const { agent, thread } = place.value.query;
  const statuses = TASK_STATUSES.map((status): [string, string] => [status, statusName(status)]);
  const agents = [...new Set([...useAgentNames(), ...(agent ? [agent] : [])])];
  return (
    <>
      {me().admin && <QueryInput name="user" label={t('User')} />}
      {thread && <QueryInput name="thread" label={t('Thread')} />}
      <QuerySelect name="status" label={t('Status')} options={[['', t('Any status')], ...statuses]} />
      <QuerySelect
        name="agent"
        label={t('Agent')}
        options={[['', t('Any agent')], ...agents.map((name): [string, string] => [name, name])]}
      />
    </>
  );
}

function List({ filter }: { filter: Filter }): VNode {
  const { list, onView } = useTaskList(filter);
  if (list.data?.length === 0) {
    return Object.values(filter).some(Boolean) ? (
      <Empty icon="list" title={t('No task matches')}>
        <a href={href('tasks')}>{t('Clear the filters')}</a>
      </Empty>
    ) : (
      <Empty icon="list" title={t('No tasks yet')}>
        {t('Every run of an agent appears here, whether it came from a chat, the API or a schedule.')}
      </Empty>
    );
  }
  return (
    <Loaded from={list}>
      {(tasks) => (
        <>
          <div class="task-row heading" aria-hidden="true">
            {(['Status', 'Input', 'Agent', 'User', 'Tokens', 'Cost', 'Time', 'Started'] as const).map((name) => (
              <span key={name}>{t(name)}</span>
            ))}
          </div>
          <VirtualList label={t('Tasks')} items={tasks} rowHeight={38} keyOf={({ id }) => id} onView={onView}>
            {(task) => <Row task={task} />}
          </VirtualList>
        </>
      )}
    </Loaded>
  );
}

function Row({ task }: { task: Task }): VNode {
  const { usage } = task;
  return (
    <a class="task-row" href={href('tasks', task.id)}>
      <span>
        <Badge status={task.status} />
      </span>
      <span>{task.input.slice(0, 200)}</span>
      <span>{task.agent}</span>
      <span>{task.speaker ?? task.user}</span>
      <span>{count(usage.inputTokens + usage.outputTokens)}</span>
      <span>{money(usage.cost)}</span>
      <span>{seconds(usage.seconds)}</span>
      <span>
        <When at={task.createdAt} />
      </span>
    </a>
  );
}

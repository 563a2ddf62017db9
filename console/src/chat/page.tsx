import type { Capabilities, SharedThread, Task } from 'agent-reach';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useCapabilities } from '../capabilities.js';
import { pulse } from '../live.js';
import { go, href, place, setQuery } from '../location.js';
import { useResource } from '../resource.js';
import { api, me } from '../session.js';
import { hasEnded } from '../tasks/status.js';
import { t } from '../text.js';
import { Empty, Loaded } from '../ui/states.js';
import { Composer } from './composer.js';
import { Threads } from './threads.js';
import { Turn } from './turn.js';

const PAGE_SIZE = 20;
/** The longest list that the server gives at once. Older turns are on the tasks page. */
const MOST_TURNS = 1000;

/** Conversations with any agent. */
export function ChatPage(): VNode {
  const { id: thread } = place.value;
  const capabilities = useCapabilities();
  const shared = useResource(sharedWithMe, []).data ?? [];
  const sharing = shared.find(({ id }) => id === thread);
  const [listing, setListing] = useState(false);
  useEffect(() => setListing(false), [thread]);
  const toggle = (
    <button type="button" class="phone" aria-expanded={listing} onClick={() => setListing(!listing)}>
      {t('Conversations')}
    </button>
  );
  return (
    <div class="chat">
      <Threads current={thread} shared={shared} open={listing} />
      <Loaded from={capabilities}>
        {({ agents }) => (
          <Conversation key={thread} thread={thread} sharing={sharing} agents={agents} toggle={toggle} />
        )}
      </Loaded>
    </div>
  );
}

/** An admin is told of everyone's. */
async function sharedWithMe(): Promise<SharedThread[]> {
  return (await api().get('/v1/shared-threads')).items.filter(({ members }) => members.includes(me().user));
}

async function tasksOf(thread: string | undefined, limit: number): Promise<{ items: Task[]; next: string | null }> {
  if (!thread) return { items: [], next: null };
  return api().get('/v1/tasks', { query: { thread, user: me().user, limit } });
}

/** `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
function newThread(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join('');
}

interface ConversationProps {
  thread?: string;
  /** Set if others read it too. */
  sharing?: SharedThread;
  agents: Capabilities['agents'];
  toggle: VNode;
}

function Conversation({ thread, sharing, agents, toggle }: ConversationProps): VNode {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const tasks = useResource(() => tasksOf(thread, limit), [], `${pulse.value} ${limit}`);
  const turns = tasks.data?.items.toReversed() ?? [];
  const wanted = place.value.query.agent ?? turns.at(-1)?.agent;
  const { name: agent = '', description } = agents.find(({ name }) => name === wanted) ?? agents[0] ?? {};

  async function send(input: string): Promise<void> {
    const body = { input, agent, thread: thread ?? newThread() };
    await api().post('/v1/tasks', { body });
    if (thread) await tasks.reload();
    else go(href('chat', body.thread));
  }

  return (
    <div class="conversation">
      <header class="page-head">
        <h1>{sharing?.title ?? turns[0]?.input.slice(0, 200) ?? t('Chat')}</h1>
        {sharing && <span class="clip muted">{t('Shared: {members}', { members: sharing.members.join(', ') })}</span>}
        <div class="row">
          {toggle}
          <select
            aria-label={t('Agent')}
            value={agent}
            onChange={(event) => setQuery({ agent: event.currentTarget.value })}
          >
            {agents.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </div>
      </header>
      <div class="turns" role="log" aria-label={t('Messages')} tabIndex={0}>
        <div>
          {tasks.data?.next && limit < MOST_TURNS && (
            <button type="button" onClick={() => setLimit(limit + PAGE_SIZE)}>
              {t('Show earlier messages')}
            </button>
          )}
          <Loaded from={tasks}>{() => turns.map((task) => <Turn key={task.id} task={task} />)}</Loaded>
          {tasks.data?.items.length === 0 && (
            <Empty icon="chat" title={t('Ask {agent} anything', { agent })}>
              {description || t('You will see each tool that it calls, and it asks before anything risky.')}
            </Empty>
          )}
        </div>
      </div>
      <Composer agent={agent} unfinished={turns.find((task) => !hasEnded(task))} send={send} />
    </div>
  );
}

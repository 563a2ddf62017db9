import type { SharedThread } from 'agent-reach';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { pulse } from '../live.js';
import { href } from '../location.js';
import { useResource } from '../resource.js';
import { api, me } from '../session.js';
import { t } from '../text.js';
import { Icon } from '../ui/icon.js';
import { When } from '../ui/page.js';

const PAGE_SIZE = 50;
const MOST_THREADS = 1000;

/** The reader's shared conversations, and then their own, latest first. */
export function Threads({ current, shared, open }: { current?: string; shared: SharedThread[]; open: boolean }): VNode {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const { data } = useResource(
    () => api().get('/v1/threads', { query: { user: me().user, limit } }),
    [],
    `${pulse.value} ${limit}`,
  );
  const own = data?.items.filter((thread) => !shared.some(({ id }) => id === thread.id));
  const link = (id: string, title: string, about: ComponentChildren): VNode => (
    <a key={id} class="thread" href={href('chat', id)} aria-current={id === current && 'page'}>
      <span class="clip">{title}</span>
      <span class="clip muted small">{about}</span>
    </a>
  );
  return (
    <nav class={open ? 'threads open' : 'threads'} aria-label={t('Conversations')}>
      <a class="button" href={href('chat')}>
        <Icon name="plus" /> {t('New chat')}
      </a>
      {shared.map(({ id, title, members }) => link(id, title, members.join(', ')))}
      {own?.map(({ id, title, agent, updatedAt }) =>
        link(
          id,
          title,
          <>
            {agent} · <When at={updatedAt} />
          </>,
        ),
      )}
      {data?.next && limit < MOST_THREADS && (
        <button type="button" class="quiet" onClick={() => setLimit(limit + PAGE_SIZE)}>
          {t('Show more')}
        </button>
      )}
    </nav>
  );
}

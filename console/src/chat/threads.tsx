import type { VNode } from 'preact';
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

/** The reader's own conversations, latest first. */
export function Threads({ current, open }: { current?: string; open: boolean }): VNode {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const { data } = useResource(
    () => api().get('/v1/threads', { query: { user: me().user, limit } }),
    [],
    `${pulse.value} ${limit}`,
  );
  return (
    <nav class={open ? 'threads open' : 'threads'} aria-label={t('Conversations')}>
      <a class="button" href={href('chat')}>
        <Icon name="plus" /> {t('New chat')}
      </a>
      {data?.items.map(({ id, title, agent, updatedAt }) => (
        <a key={id} class="thread" href={href('chat', id)} aria-current={id === current && 'page'}>
          <span class="clip">{title}</span>
          <span class="clip muted small">
            {agent} · <When at={updatedAt} />
          </span>
        </a>
      ))}
      {data?.next && limit < MOST_THREADS && (
        <button type="button" class="quiet" onClick={() => setLimit(limit + PAGE_SIZE)}>
          {t('Show more')}
        </button>
      )}
    </nav>
  );
}

import type { Memory } from 'agent-reach';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { href } from '../location.js';
import { useResource } from '../resource.js';
import { api, me } from '../session.js';
import { t } from '../text.js';
import { Action } from '../ui/action.js';
import { Badge } from '../ui/badge.js';
import { Code } from '../ui/code.js';
import { Form, QueryInput } from '../ui/form.js';
import { When } from '../ui/page.js';
import { Empty, Loaded } from '../ui/states.js';
import { Table } from '../ui/table.js';

const PAGE_SIZE = 100;
const KINDS = { note: 'Note', fact: 'Fact', summary: 'Summary', conclusion: 'Conclusion', passage: 'Passage' } as const;

interface Selection {
  query?: string;
  /** The user whom an admin looks at, in place of themselves. */
  user?: string;
}

async function load({ query, user }: Selection, pages: number): Promise<{ items: Memory[]; next: string | null }> {
  if (query) return api(user).get('/v1/memory-search', { query: { query, limit: 30 } });
  const { items, next } = pages > 1 ? await load({ user }, pages - 1) : { items: [], next: undefined };
  if (next === null) return { items, next };
  const page = await api(user).get('/v1/memories', { query: { limit: PAGE_SIZE, after: next } });
  return { items: [...items, ...page.items], next: page.next };
}

/** What agents remember of one user. */
export function Memories({ query, user }: Selection): VNode {
  const [pages, setPages] = useState(1);
  const memories = useResource(() => load({ query, user }, pages), [query, user], pages);
  const add = (text = ''): Promise<void> => api(user).post('/v1/memories', { body: { text } }).then(memories.reload);
  return (
    <>
      <div class="row fill">
        <QueryInput name="q" label={t('Search memories')} />
        {me().admin && <QueryInput name="user" label={t('Another user')} />}
      </div>
      <Form class="row" clears submit={({ text }) => add(text)}>
        <input
          name="text"
          class="grow"
          aria-label={t('Something to remember')}
          placeholder={t('Something to remember')}
          required
        />
        <button type="submit">{t('Add')}</button>
      </Form>
      <Loaded from={memories}>
        {({ items }) =>
          items.length > 0 ? (
            <List memories={items} user={user} reload={memories.reload} />
          ) : (
            <Empty icon="book" title={query ? t('Nothing matches') : t('Nothing is remembered yet')}>
              {t('An agent that has memory keeps what it learns from conversations here.')}
            </Empty>
          )
        }
      </Loaded>
      {memories.data?.next && (
        <button type="button" onClick={() => setPages(pages + 1)}>
          {t('Show more')}
        </button>
      )}
    </>
  );
}

function List({ memories, user, reload }: { memories: Memory[]; user?: string; reload(): Promise<void> }): VNode {
  function actions({ id, text, tainted }: Memory): VNode {
    const params = { id };
    const detail = <Code value={text} />;
    return (
      <>
        {tainted && (
          <Action
            confirm={{ title: t('Trust this memory as your own words?'), detail }}
            run={() => api(user).post('/v1/memories/{id}/confirm', { params }).then(reload)}
          >
            {t('Confirm')}
          </Action>
        )}
        <Action
          confirm={{ title: t('Delete this memory?'), detail }}
          run={() => api(user).delete('/v1/memories/{id}', { params }).then(reload)}
        >
          {t('Delete')}
        </Action>
      </>
    );
  }
  return (
    <Table
      rows={memories}
      keyOf={({ id }) => id}
      columns={[
        [t('Memory'), words, 'wide'],
        [t('Kind'), ({ kind }) => t(KINDS[kind])],
        [
          t('Source'),
          ({ source }) =>
            source.startsWith('task:') ? <a href={href('tasks', source.slice(5))}>{t('Task')}</a> : source,
        ],
        [t('When'), ({ at }) => <When at={at} />],
        [t('Actions'), actions, 'actions'],
      ]}
    />
  );
}

function words({ text, tainted, supersededBy }: Memory): VNode {
  return (
    <>
      {tainted && <Badge status="untrusted" />} {supersededBy && <Badge status="superseded" />} {text}
    </>
  );
}

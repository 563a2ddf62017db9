import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../format.js';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Action } from '../ui/action.js';
import { QueryInput } from '../ui/form.js';
import { Card } from '../ui/page.js';
import { Empty, Loaded } from '../ui/states.js';
import { Table } from '../ui/table.js';

const PAGE_SIZE = 20;

interface CollectionProps {
  name: string;
  domain: string | null;
  documents: { source: string }[];
  reload(): Promise<void>;
}

/** The collections of documents, or the passages that a search finds in them. */
export function Knowledge({ query }: { query?: string }): VNode {
  return (
    <>
      <QueryInput name="q" label={t('Search knowledge')} />
      {query ? <Passages query={query} /> : <Collections />}
    </>
  );
}

function Passages({ query }: { query: string }): VNode {
  const found = useResource(() => api().get('/v1/knowledge-search', { query: { query, limit: 20 } }), [query]);
  if (found.data?.items.length === 0) return <Empty icon="book" title={t('Nothing matches')} />;
  return (
    <Loaded from={found}>
      {({ items }) =>
        items.map(({ source, text }) => (
          <div key={source + text} class="card">
            <p class="mono muted">{source}</p>
            <p class="verbatim">{text}</p>
          </div>
        ))
      }
    </Loaded>
  );
}

function Collections(): VNode {
  const collections = useResource(() => api().get('/v1/knowledge'), []);
  if (collections.data?.items.length === 0) {
    return (
      <Empty icon="book" title={t('No documents yet')}>
        {t('To add files, folders or pages:')} <code>reach knowledge add --help</code>
      </Empty>
    );
  }
  return (
    <Loaded from={collections}>
      {({ items }) => items.map((each) => <Collection key={each.name} {...each} reload={collections.reload} />)}
    </Loaded>
  );
}

function Collection({ name, domain, documents, reload }: CollectionProps): VNode {
  const [shown, setShown] = useState(PAGE_SIZE);
  const removal = (label: string, source?: string): VNode => (
    <Action
      confirm={{
        title: t('Remove {name}?', { name: source ?? name }),
        detail: t('Agents stop finding it. No file is deleted.'),
      }}
      run={() => api().delete('/v1/knowledge/{name}', { params: { name }, query: { source } }).then(reload)}
    >
      {label}
    </Action>
  );
  return (
    <Card title={domain ? `${name} · ${domain}` : name} tools={removal(t('Remove all'))}>
      <Table
        rows={documents.slice(0, shown)}
        keyOf={({ source }) => source}
        columns={[
          [`${t('Documents')} · ${count(documents.length)}`, ({ source }) => <code>{source}</code>, 'wide'],
          [t('Actions'), ({ source }) => removal(t('Remove'), source), 'actions'],
        ]}
      />
      {documents.length > shown && (
        <button type="button" onClick={() => setShown(shown * 5)}>
          {t('Show more')}
        </button>
      )}
    </Card>
  );
}

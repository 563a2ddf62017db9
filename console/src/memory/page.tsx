import type { VNode } from 'preact';
import { place } from '../location.js';
import { me } from '../session.js';
import { t } from '../text.js';
import { chosen, Page, Tabs } from '../ui/page.js';
import { Knowledge } from './knowledge.js';
import { Memories } from './memories.js';

const VIEWS = { memories: 'Memories', knowledge: 'Knowledge' } as const;

/** What agents know. */
export function MemoryPage(): VNode {
  const { admin } = me();
  const { q, user } = place.value.query;
  return (
    <Page title={t('Memory')} tools={admin && <Tabs name="view" views={VIEWS} />}>
      {admin && chosen('view', VIEWS) === 'knowledge' ? (
        <Knowledge query={q} />
      ) : (
        <Memories query={q} user={admin ? user : undefined} />
      )}
    </Page>
  );
}

import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { t } from '../text.js';
import { Page } from '../ui/page.js';
import { Empty, Loaded } from '../ui/states.js';
import { ApprovalCard } from './card.js';
import { Inbox } from './inbox.js';

const PAGE_SIZE = 20;

/** The calls that wait for the reader, oldest first. */
export function ApprovalsPage(): VNode {
  const [shown, setShown] = useState(PAGE_SIZE);
  return (
    <Page title={t('Approvals')} class="narrow">
      <Loaded from={useContext(Inbox)}>
        {(approvals) => (
          <>
            {approvals.length === 0 && (
              <Empty icon="shield" title={t('Nothing is waiting for you')}>
                {t('When an agent wants to do something that needs a yes, it appears here at once.')}
              </Empty>
            )}
            {approvals.slice(0, shown).map((approval) => (
              <ApprovalCard key={approval.id} approval={approval} namesTask />
            ))}
            {approvals.length > shown && (
              <button type="button" onClick={() => setShown(shown + PAGE_SIZE)}>
                {t('Show more')}
              </button>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

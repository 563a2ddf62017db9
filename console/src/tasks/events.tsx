import type { StoredEvent } from 'agent-reach';
import type { VNode } from 'preact';
import { duration } from '../format.js';
import { place, setQuery } from '../location.js';
import { t } from '../text.js';
import { Code } from '../ui/code.js';
import { Card } from '../ui/page.js';
import { VirtualList } from '../ui/virtual-list.js';

/** The journal as it is stored. */
export function Events({ events }: { events: StoredEvent[] }): VNode {
  const at = events.findIndex(({ seq }) => String(seq) === place.value.query.event);
  const current = events[at] ?? events[0];
  const start = events[0]?.at ?? 0;
  return (
    <div class="split">
      <div class="panel">
        <VirtualList label={t('Events')} items={events} rowHeight={30} keyOf={({ seq }) => String(seq)} current={at}>
          {(event) => (
            <button
              type="button"
              class="event-row"
              aria-current={event === current}
              onClick={() => setQuery({ event: String(event.seq) })}
            >
              <span class="muted">{event.seq}</span>
              <span class="mono">{event.type}</span>
              <span class="clip muted">{event.path}</span>
              <span class="muted">+{duration(event.at - start)}</span>
            </button>
          )}
        </VirtualList>
      </div>
      {current && (
        <Card class="detail" title={current.type}>
          <Code key={current.seq} value={current} />
        </Card>
      )}
    </div>
  );
}

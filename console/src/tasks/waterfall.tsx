import type { Span, StoredEvent, Task } from 'agent-reach';
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { count, duration, gist, money } from '../format.js';
import { place, setQuery } from '../location.js';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Icon, type IconName } from '../ui/icon.js';
import { Loaded } from '../ui/states.js';
import { VirtualList } from '../ui/virtual-list.js';
import { clockOf } from './clock.js';
import { SpanDetail } from './span.js';
import { hasEnded } from './status.js';

const ICONS: Record<Span['kind'], IconName> = {
  agent: 'agent',
  model: 'model',
  tool: 'tool',
  node: 'node',
  approval: 'shield',
  question: 'chat',
};

type Clock = ReturnType<typeof clockOf>;

interface Line {
  span: Span;
  depth: number;
}

/** A task's steps against time, beside the one that is chosen. */
export function Waterfall({ task, events }: { task: Task; events: StoredEvent[] }): VNode {
  const trace = useResource(() => api().get('/v1/tasks/{id}/trace', { params: { id: task.id } }), [], events.length);
  return (
    <Loaded from={trace}>
      {(root) => events.length > 0 && <Tree task={task} root={root} clock={clockOf(events)} />}
    </Loaded>
  );
}

function linesOf(span: Span, closed: ReadonlySet<string>, depth = 0): Line[] {
  const inner = closed.has(span.path) ? [] : span.children.flatMap((child) => linesOf(child, closed, depth + 1));
  return [{ span, depth }, ...inner];
}

function Tree({ task, root, clock }: { task: Task; root: Span; clock: Clock }): VNode {
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const lines = useMemo(() => linesOf(root, closed), [root, closed]);
  const at = lines.findIndex(({ span }) => span.path === place.value.query.step);
  const current = lines[at]?.span ?? root;
  const end = root.endedAt ?? Date.now();

  function toggle(path: string): void {
    const next = new Set(closed);
    if (!next.delete(path)) next.add(path);
    setClosed(next);
  }

  return (
    <div class="split">
      <div class="panel">
        <div class="span-row heading" aria-hidden="true">
          <span>{t('Step')}</span>
          <span>{t('Tokens')}</span>
          <span>{t('Cost')}</span>
          <span>{t('Time')}</span>
          <span>{duration(clock(end))}</span>
        </div>
        <VirtualList label={t('Steps')} items={lines} rowHeight={30} keyOf={({ span }) => span.path} current={at}>
          {({ span, depth }) => (
            <div class="span-line" style={{ '--depth': depth }}>
              {span.children.length > 0 && (
                <button
                  type="button"
                  class="fold"
                  aria-label={t('Steps within {name}', { name: span.name })}
                  aria-expanded={!closed.has(span.path)}
                  onClick={() => toggle(span.path)}
                >
                  <Icon name="next" />
                </button>
              )}
              <Row span={span} clock={clock} end={end} current={span === current} />
            </div>
          )}
        </VirtualList>
      </div>
      <SpanDetail key={current.path} id={task.id} span={current} ended={hasEnded(task)} />
    </div>
  );
}

function Row({ span, clock, end, current }: { span: Span; clock: Clock; end: number; current: boolean }): VNode {
  const { kind, usage, startedAt, endedAt = end } = span;
  const tokens = usage.inputTokens + usage.outputTokens;
  const share = (ms: number): string => `${(100 * ms) / Math.max(1, clock(end))}%`;
  return (
    <button
      type="button"
      class={`span-row ${span.failure ? 'failed' : kind}`}
      aria-current={current}
      onClick={() => setQuery({ step: span.path })}
    >
      <span>
        <Icon name={span.failure ? 'warning' : ICONS[kind]} /> {span.name} <i>{gist(span.input)}</i>
      </span>
      <span>{tokens > 0 && count(tokens)}</span>
      <span>{tokens > 0 && money(usage.cost)}</span>
      <span>{span.endedAt === undefined ? '…' : duration(endedAt - startedAt)}</span>
      <span class="track">
        <span style={{ left: share(clock(startedAt)), width: share(clock(endedAt) - clock(startedAt)) }} />
      </span>
    </button>
  );
}

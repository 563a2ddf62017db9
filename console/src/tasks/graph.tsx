import type { Graph, StoredEvent } from 'agent-reach';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { place, setQuery } from '../location.js';
import { t } from '../text.js';
import { statusName } from '../ui/badge.js';
import { Card } from '../ui/page.js';
import { layOut } from './layout.js';

const WIDTH = 164;
const HEIGHT = 46;
const ACROSS = WIDTH + 34;
const DOWN = HEIGHT + 14;
/** Room above the nodes for the edges that go over them. */
const MARGIN = 18;

interface Visit {
  status: 'running' | 'waiting' | 'completed' | 'failed' | 'cancelled';
  path: string;
  times: number;
  /** The nodes that a workflow went on to. */
  next?: string[];
}

/** What a node that has not finished is doing, by its task's last event. */
const UNFINISHED: Record<string, Visit['status']> = { 'task.waiting': 'waiting', 'task.finished': 'cancelled' };

interface Point {
  x: number;
  y: number;
}

/** A task's first plan or workflow, and any other that the chosen step is part of, with how far each has got. */
export function Graphs({ events }: { events: StoredEvent[] }): VNode {
  const { step = '' } = place.value.query;
  const around = events.flatMap((event) =>
    event.type === 'node.started' && `${step}/`.startsWith(`${event.path}/`) ? event.graph : [],
  );
  const graphs = events
    .filter((event) => event.type === 'graph.declared')
    .filter(({ path }, at) => at === 0 || around.includes(path));
  return (
    <>
      {graphs.map((graph) => (
        <Drawing key={graph.path} graph={withBodies(graph)} visits={visitsOf(events, graph.path)} />
      ))}
    </>
  );
}

/** A loop leads to the first nodes of its body. */
function withBodies({ nodes, edges }: Graph): Graph {
  const entered = new Set(edges.map(({ to }) => to));
  const inward = nodes.flatMap(({ id, parent }) => (parent && !entered.has(id) ? { from: parent, to: id } : []));
  return { nodes, edges: [...edges, ...inward] };
}

function visitsOf(events: StoredEvent[], graph: string): Map<string, Visit> {
  const underWay = UNFINISHED[events.at(-1)?.type ?? ''] ?? 'running';
  const visits = new Map<string, Visit>();
  for (const event of events) {
    if ((event.type !== 'node.started' && event.type !== 'node.finished') || event.graph !== graph) continue;
    const { times = 0, next } = visits.get(event.node) ?? {};
    const path = `${event.path}/`;
    if (event.type === 'node.started') visits.set(event.node, { status: underWay, path, times: times + 1, next });
    else {
      const taken = event.next && [...(next ?? []), ...event.next];
      visits.set(event.node, { status: event.failure ? 'failed' : 'completed', path, times, next: taken });
    }
  }
  return visits;
}

function Drawing({ graph, visits }: { graph: Graph; visits: Map<string, Visit> }): VNode {
  const cells = layOut(graph);
  const reach = Math.max(0, ...[...cells.values()].map(({ row }) => row));
  const columns = Math.max(0, ...[...cells.values()].map(({ column }) => column));
  const size = { width: `${columns * ACROSS + WIDTH}px`, height: `${2 * reach * DOWN + HEIGHT + MARGIN}px` };
  const done = [...visits.values()].filter(({ status }) => status === 'completed').length;

  function corner(id: string): Point {
    const { column = 0, row = 0 } = cells.get(id) ?? {};
    return { x: column * ACROSS, y: (row + reach) * DOWN + MARGIN };
  }
  const isTaken = (from: string, to: string): boolean =>
    visits.has(from) && visits.has(to) && (visits.get(from)?.next?.includes(to) ?? true);

  const latest = [...visits.keys()].at(-1);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (latest && box.current) box.current.scrollLeft = corner(latest).x + ACROSS - box.current.clientWidth;
  }, [latest]);

  const progress = <span class="muted small">{t('{done} of {all} done', { done, all: graph.nodes.length })}</span>;
  return (
    <Card title={t('Graph')} tools={progress}>
      <div class="graph" ref={box}>
        <div style={size}>
          <svg aria-hidden="true" style={size}>
            {graph.edges.map(({ from, to, label }, at) => (
              <path key={at} class={isTaken(from, to) ? 'taken' : ''} d={curve(corner(from), corner(to))}>
                <title>{label}</title>
              </path>
            ))}
          </svg>
          {graph.nodes.map((node) => (
            <NodeBox key={node.id} node={node} visit={visits.get(node.id)} at={corner(node.id)} />
          ))}
        </div>
      </div>
    </Card>
  );
}

function NodeBox({ node, visit, at }: { node: Graph['nodes'][number]; visit?: Visit; at: Point }): VNode {
  return (
    <button
      type="button"
      class={visit?.status}
      style={{ left: `${at.x}px`, top: `${at.y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` }}
      title={`${node.label} (${node.kind})`}
      aria-disabled={!visit}
      onClick={() => visit && setQuery({ step: visit.path })}
    >
      <span class="clip">{node.label}</span>
      <span class="clip muted small">
        {visit ? statusName(visit.status) : t('Not reached')}
        {visit && visit.times > 1 && ` ×${visit.times}`}
      </span>
    </button>
  );
}

/** From side to side between neighbours, and otherwise over the nodes in between. */
function curve(from: Point, to: Point): string {
  if (to.x - from.x !== ACROSS) {
    const [start, end, top] = [from.x + WIDTH / 2, to.x + WIDTH / 2, Math.min(from.y, to.y) - 10];
    return `M${start} ${from.y}V${top}H${end}V${to.y}m-4 -5l4 5l4 -5`;
  }
  const [start, middle] = [from.x + WIDTH, (from.x + WIDTH + to.x) / 2];
  const [fromY, toY] = [from.y + HEIGHT / 2, to.y + HEIGHT / 2];
  return `M${start} ${fromY}C${middle} ${fromY} ${middle - 6} ${toY} ${to.x} ${toY}m-5 -4l5 4l-5 4`;
}

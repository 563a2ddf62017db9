import type { Failure } from '../base/error.js';
import type { Json, JsonObject } from '../base/json.js';
import type { StoredEvent } from './events.js';

/** A stretch of a task's work, with all that happened within it. */
export interface Span {
  kind: 'agent' | 'model' | 'tool' | 'node' | 'approval' | 'question';
  /** Of the agent, model, tool or node. */
  name: string;
  path: string;
  /** Milliseconds since 1970. There is no end while it is under way. */
  startedAt: number;
  endedAt?: number;
  input?: Json;
  /** For a long result, what the model was shown of it. */
  output?: Json;
  failure?: Failure;
  /** Of the model calls in it. `cost` is absent if any price is unknown. */
  usage: { inputTokens: number; outputTokens: number; cost?: number };
  children: Span[];
}

type Opening = Pick<Span, 'kind' | 'name'> & Partial<Span>;

/** A task's journal as a tree of agents, model calls and tools. */
export function traceOf(events: readonly StoredEvent[]): Span {
  const spans = new Map<string, Span>();
  for (const event of events) {
    const path = keyOf(event);
    const opening = spans.has(path) ? undefined : openingOf(event);
    if (opening) {
      const span = { path, startedAt: event.at, usage: { ...NOTHING_USED }, children: [], ...opening };
      parentOf(path, spans)?.children.push(span);
      spans.set(path, span);
    }
    const ending = spans.has(path) ? endingOf(event, spans.get(path) as Span) : undefined;
    if (ending) Object.assign(spans.get(path) as Span, { endedAt: event.at, ...ending });
  }
  return summed(spans.get('') as Span);
}

const NOTHING_USED = { inputTokens: 0, outputTokens: 0, cost: 0 };

/** A node, the call that it makes and the wait for that call's approval may all be at one path. */
function keyOf({ type, path }: StoredEvent): string {
  if (type.startsWith('approval.') || type.startsWith('question.')) return `${path}/person`;
  return type.startsWith('node.') ? `${path}/` : path;
}

function parentOf(path: string, spans: ReadonlyMap<string, Span>): Span | undefined {
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    const above = path.slice(0, end);
    const parent = spans.get(above) ?? spans.get(`${above}/`);
    if (parent) return parent;
  }
  return spans.get('');
}

function openingOf(event: StoredEvent): Opening | undefined {
  switch (event.type) {
    case 'task.submitted':
    case 'agent.started':
      return { kind: 'agent', name: event.agent, input: event.input };
    case 'node.started':
      return { kind: 'node', name: event.node };
    case 'model.finished': {
      const { inputTokens, outputTokens, cost } = event.reply.usage;
      const usage = { inputTokens, outputTokens, cost };
      return { kind: 'model', name: event.reply.model, startedAt: event.at - event.durationMs, usage };
    }
    case 'step.failed':
      return /(^|\/)model$/.test(event.path) ? { kind: 'model', name: 'model' } : undefined;
    case 'tool.started':
    case 'tool.finished':
      return { kind: 'tool', name: event.name, input: event.args };
    case 'approval.requested':
      return { kind: 'approval', name: event.tool, input: event.args };
    case 'question.asked':
      return { kind: 'question', name: 'question', input: event.question };
    default:
      return undefined;
  }
}

function endingOf(event: StoredEvent, span: Span): Partial<Span> | undefined {
  switch (event.type) {
    case 'task.finished':
      return { output: event.output, failure: event.status === 'failed' ? event.failure : undefined };
    case 'step.finished': {
      const { output, failure } = Object(event.value) as JsonObject;
      return span.kind === 'agent' ? { output, failure: failure as Failure | undefined } : undefined;
    }
    case 'step.failed':
    case 'node.finished':
      return { failure: event.failure };
    case 'model.finished': {
      const { text, calls } = event.reply;
      return { output: [text, ...calls.map((call) => `${call.name}(${call.arguments})`)].filter(Boolean).join('\n') };
    }
    case 'tool.finished':
      return { output: event.text ?? event.data, failure: event.error };
    case 'approval.answered':
      return { output: `${event.decision === 'approve' ? 'approved' : 'denied'} by ${event.by}` };
    case 'question.answered':
      return { output: event.text };
    default:
      return undefined;
  }
}

function summed(span: Span): Span {
  const { usage } = span;
  for (const { usage: part } of span.children.map(summed)) {
    usage.inputTokens += part.inputTokens;
    usage.outputTokens += part.outputTokens;
    usage.cost = usage.cost === undefined || part.cost === undefined ? undefined : usage.cost + part.cost;
  }
  return span;
}

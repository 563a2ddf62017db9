import { type Json, textOf } from '../base/json.js';
import type { StoredEvent } from '../journal/events.js';
import { type Span, traceOf } from '../journal/trace.js';
import { spanIdOf, type TraceContext } from '../journal/trace-context.js';

type Attributes = Record<string, string | number | undefined>;

const [INTERNAL, CLIENT] = [1, 3];
const STATUS_ERROR = 2;

/** The spans of a task that has ended, as OTLP JSON in the GenAI semantic conventions. */
export function otlpSpans(
  task: string,
  trace: TraceContext,
  events: readonly StoredEvent[],
  content: boolean,
): object[] {
  const { thread } = events[0] as StoredEvent<'task.submitted'>;
  const common = { 'gen_ai.conversation.id': thread, 'agent_reach.task.id': task };
  const taskEndedAt = events.at(-1)?.at ?? 0;

  const flatten = (span: Span, parentSpanId: string | undefined): object[] => {
    const spanId = spanIdOf(task, span.path);
    const { name, attributes } = described(span);
    const all = { ...common, ...attributes, ...(content && contentOf(span)), 'error.type': span.failure?.code };
    const own = {
      traceId: trace.id,
      spanId,
      parentSpanId,
      name,
      kind: span.kind === 'model' ? CLIENT : INTERNAL,
      startTimeUnixNano: `${span.startedAt}000000`,
      endTimeUnixNano: `${span.endedAt ?? taskEndedAt}000000`,
      attributes: otlpAttributes({ ...all, 'agent_reach.step.path': span.path }),
      status: span.failure && { code: STATUS_ERROR, message: content ? span.failure.message : span.failure.code },
    };
    return [own, ...span.children.flatMap((child) => flatten(child, spanId))];
  };
  return flatten(traceOf(events), trace.parent);
}

/** Attributes in OTLP's typed form, without those that have no value. */
export function otlpAttributes(attributes: Attributes): object[] {
  return Object.entries(attributes).flatMap(([key, value]) => {
    if (value === undefined) return [];
    if (typeof value === 'string') return { key, value: { stringValue: value.toWellFormed() } };
    return { key, value: key.endsWith('_tokens') ? { intValue: `${Math.round(value)}` } : { doubleValue: value } };
  });
}

function described({ kind, name, path, usage }: Span): { name: string; attributes: Attributes } {
  const operation = (what: string, subject: string, attributes: Attributes): ReturnType<typeof described> => ({
    name: `${what} ${subject}`,
    attributes: { 'gen_ai.operation.name': what, ...attributes },
  });
  switch (kind) {
    case 'agent':
      return operation('invoke_agent', name, { 'gen_ai.agent.name': name });
    case 'tool':
      return operation('execute_tool', name, { 'gen_ai.tool.name': name, 'gen_ai.tool.call.id': path });
    case 'model': {
      const model = name.slice(name.indexOf('/') + 1);
      return operation('chat', model, {
        'gen_ai.provider.name': name.split('/')[0],
        'gen_ai.request.model': model,
        'gen_ai.usage.input_tokens': usage.inputTokens,
        'gen_ai.usage.output_tokens': usage.outputTokens,
        'agent_reach.cost': usage.cost,
      });
    }
    default:
      return { name: kind === name ? kind : `${kind} ${name}`, attributes: {} };
  }
}

/** A model's input is left out: it is the earlier spans over again, and would grow with the square of the steps. */
function contentOf({ kind, input, output, failure }: Span): Attributes {
  if (kind === 'tool') {
    return {
      'gen_ai.tool.call.arguments': textOf(input) || undefined,
      'gen_ai.tool.call.result': textOf(output) || undefined,
    };
  }
  const message = (role: string, value: Json | undefined, more?: object): string | undefined =>
    value === undefined
      ? undefined
      : JSON.stringify([{ role, parts: [{ type: 'text', content: textOf(value) }], ...more }]);
  return {
    'gen_ai.input.messages': message('user', input),
    'gen_ai.output.messages': message('assistant', output, { finish_reason: failure ? 'error' : 'stop' }),
  };
}

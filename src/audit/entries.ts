import type { Failure } from '../base/error.js';
import { type Json, textOf } from '../base/json.js';
import { excerpt } from '../base/text.js';
import type { StoredEvent } from '../journal/events.js';
import type { ToolResult } from '../journal/tool-result.js';

/** One call, or one refusal, as an auditor reads it. */
export interface AuditEntry {
  taskId: string;
  at: number;
  user: string;
  agent: string;
  /** What the model said as it made the call or, if it said nothing, what the task was asked. */
  intent: string;
  tool: string;
  args: Json;
  /** `invalid` is a call that was too malformed to be decided. */
  decision: 'allowed' | 'approved' | 'denied' | 'invalid' | 'undecided';
  /** The rule that allowed it. */
  rule?: string;
  /** Why a person was asked, and who answered. */
  asked?: string;
  answeredBy?: string;
  status?: ToolResult['status'];
  /** The start of the result. */
  result?: string;
  error?: Failure;
  durationMs?: number;
  /** Those of the model call that made it. */
  tokens?: number;
  /** What was found unusual as it ended. */
  alerts?: string[];
}

type At = <T extends StoredEvent['type']>(path: string, type: T) => StoredEvent<T> | undefined;

const TEXT_CHARS = 300;

/** The audit of one task, in order: a fold over its journal. */
export function entriesOf(taskId: string, events: readonly StoredEvent[]): AuditEntry[] {
  const {
    user: owner,
    speaker: user = owner,
    agent,
    input,
    at: createdAt,
  } = events[0] as StoredEvent<'task.submitted'>;
  const byPlace = new Map(events.map((event) => [`${event.type} ${event.path}`, event]));
  const at = ((path, type) => byPlace.get(`${type} ${path}`)) as At;
  const common = { taskId, at: createdAt, user, agent, intent: excerpt(input, TEXT_CHARS) };

  const calls = events.filter(({ type }) => ['tool.started', 'tool.finished', 'approval.requested'].includes(type));
  const entries = new Map([...new Set(calls.map(({ path }) => path))].map((path) => [path, entryAt(path, at, common)]));
  for (const event of events) {
    if (event.type !== 'alert.raised') continue;
    const path = event.path.replace(/\/?alert\/\w+$/, '');
    const entry = entries.get(path) ?? inputEntry(common, at('', 'task.finished'));
    entries.set(path, { ...entry, alerts: [...(entry.alerts ?? []), event.message] });
  }
  return [...entries.values()].sort((a, b) => a.at - b.at);
}

type Common = Pick<AuditEntry, 'taskId' | 'at' | 'user' | 'agent' | 'intent'>;

function entryAt(path: string, at: At, common: Common): AuditEntry {
  const [requested, answered] = [at(path, 'approval.requested'), at(path, 'approval.answered')];
  const [started, finished] = [at(path, 'tool.started'), at(path, 'tool.finished')];
  const reply = at(path.replace(/^(.*turn\/\d+)\/call\/.*/, '$1/model'), 'model.finished')?.reply;
  const said = reply?.text.trim() || reply?.reasoning;
  const data = finished?.text ?? finished?.data;
  return {
    ...common,
    at: (requested ?? started ?? finished ?? common).at,
    agent: started?.agent ?? finished?.agent ?? common.agent,
    intent: said ? excerpt(said, TEXT_CHARS) : common.intent,
    tool: (started ?? finished)?.name ?? requested?.tool ?? '',
    args: started?.args ?? requested?.args ?? finished?.args ?? null,
    decision: decisionOf(answered, started, finished),
    rule: started?.rule,
    asked: requested?.reason,
    answeredBy: answered?.by,
    status: finished?.status,
    result: data === undefined ? data : excerpt(textOf(data), TEXT_CHARS),
    error: finished?.error,
    durationMs: finished?.durationMs,
    tokens: reply && reply.usage.inputTokens + reply.usage.outputTokens,
  };
}

function decisionOf(
  answered?: StoredEvent<'approval.answered'>,
  started?: StoredEvent<'tool.started'>,
  finished?: StoredEvent<'tool.finished'>,
): AuditEntry['decision'] {
  if (
    answered?.decision === 'deny' ||
    (finished?.status === 'denied' && (!started || finished.error?.code === 'network_denied'))
  )
    return 'denied';
  if (answered) return 'approved';
  if (started || finished?.status === 'retryable') return 'allowed';
  return finished ? 'invalid' : 'undecided';
}

function inputEntry(common: Common, ending?: StoredEvent<'task.finished'>): AuditEntry {
  const error = ending?.status === 'failed' && ending.failure.code === 'input_blocked' ? ending.failure : undefined;
  return { ...common, tool: '(input)', args: null, decision: error ? 'denied' : 'allowed', error };
}

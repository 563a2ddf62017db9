import type { Pending, StoredEvent } from 'agent-reach';
import { asText } from '../format.js';
import type { Journal } from '../journal.js';

/** Where the task's own agent speaks, as opposed to a member of its team. */
const OWN_REPLY = /^turn\/\d+\/model$/;

/** One thing that a task did, as a conversation shows it. */
export type Entry =
  | { kind: 'text'; text: string }
  | { kind: 'call'; name: string; args: unknown; result?: StoredEvent<'tool.finished'> }
  | { kind: 'handover'; agent: string; input: string }
  | { kind: 'pending'; pending: Pending }
  | { kind: 'answer'; question: string; text: string }
  | { kind: 'decision'; tool: string; answer: StoredEvent<'approval.answered'> };

type Entries = Map<string, Entry>;

/** What a task has said and done, in order, under keys that last. */
export function transcriptOf({ events, drafts }: Journal): Entries {
  const entries: Entries = new Map();
  for (const event of events) add(entries, event);
  if (events.at(-1)?.type === 'task.finished') return entries;
  for (const [path, text] of drafts) entries.set(path, { kind: 'text', text });
  return entries;
}

function add(entries: Entries, event: StoredEvent): void {
  const { path } = event;
  switch (event.type) {
    case 'model.finished':
      if (OWN_REPLY.test(path) && event.reply.text.trim()) entries.set(path, { kind: 'text', text: event.reply.text });
      break;
    case 'tool.started':
      entries.set(path, { kind: 'call', name: event.name, args: event.args });
      break;
    case 'tool.finished':
      entries.set(path, { name: event.name, args: event.args, ...entries.get(path), kind: 'call', result: event });
      break;
    case 'agent.started':
      entries.set(`agent ${path}`, { kind: 'handover', agent: event.agent, input: event.input });
      break;
    case 'approval.requested':
      entries.set(event.id, { kind: 'pending', pending: { ...event, kind: 'approval' } });
      break;
    case 'question.asked':
      entries.set(event.id, { kind: 'pending', pending: { ...event, kind: 'question' } });
      break;
    case 'approval.answered':
    case 'question.answered':
      settle(entries, event);
      break;
    case 'task.finished':
      finish(entries, event);
  }
}

function settle(entries: Entries, answer: StoredEvent<'approval.answered' | 'question.answered'>): void {
  const entry = entries.get(answer.id);
  if (entry?.kind !== 'pending') return;
  const { pending } = entry;
  if (answer.type === 'approval.answered' && pending.kind === 'approval') {
    entries.set(answer.id, { kind: 'decision', tool: pending.tool, answer });
  } else if (answer.type === 'question.answered' && pending.kind === 'question') {
    entries.set(answer.id, { kind: 'answer', question: pending.question, text: answer.text });
  }
}

/** A team's or a workflow's output is no reply of a model's, so it is added here. */
function finish(entries: Entries, { status, output }: StoredEvent<'task.finished'>): void {
  for (const [key, entry] of entries) if (entry.kind === 'pending') entries.delete(key);
  if (status !== 'completed') return;
  const text = typeof output === 'string' ? output : `\`\`\`json\n${asText(output)}\n\`\`\``;
  const last = [...entries.values()].at(-1);
  if (last?.kind !== 'text' || last.text.trim() !== text.trim()) entries.set('output', { kind: 'text', text });
}

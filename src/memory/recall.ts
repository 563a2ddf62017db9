import { isJsonObject } from '../base/json.js';
import { excerpt } from '../base/text.js';
import { withoutHidden } from '../gate/hidden.js';
import { flagInstructions } from '../gate/injection.js';
import { markExternal } from '../gate/result-text.js';
import type { StoredEvent } from '../journal/events.js';
import type { Submission } from '../journal/task.js';
import type { Memory } from '../store/memory-store.js';
import type { Found } from './finder.js';
import type { Passage } from './knowledge/knowledge.js';

/** The key of the step that recalls at a task's start. */
export const RECALL_STEP = 'recall';

const USUAL_COUNT = 3;
const COUNT_FOR_THE_PAST = 5;
const LONGEST_RECALLED = 1_000;

const REFERS_TO_PAST =
  /\b(?:earlier|previous(?:ly)?|last (?:time|night|week|month|year)|yesterday|the other day|ago|(?:you|do you) (?:remember|recall)|(?:I|we|you) (?:said|told|mentioned|discussed|talked|decided|asked|gave|found|collected)|did (?:I|we|you))\b|上次|上回|之前|以前|先前|昨天|前天|上个?(?:周|星期|月)|去年|记得|[说提聊讲]过/i;

/** Picks what a task is told at its start from what a search found. Its thread still holds what was said `since`. */
export function worthTelling(
  found: Found[],
  { input, thread }: Pick<Submission, 'input' | 'thread'>,
  since: number,
): Found[] {
  if (REFERS_TO_PAST.test(input)) return found.slice(0, COUNT_FOR_THE_PAST);
  const isInThread = (memory: Found): boolean =>
    thread !== undefined && memory.thread === thread && memory.kind !== 'note' && memory.at >= since;
  // "I am allergic to nuts" bears on requests that it does not resemble. An old task's summary does not.
  const mayBear = ({ kind, tainted, related }: Found): boolean =>
    related || (!tainted && (kind === 'fact' || kind === 'note'));
  return found.filter((memory) => mayBear(memory) && !isInThread(memory)).slice(0, USUAL_COUNT);
}

const LABELS = {
  note: 'note',
  fact: 'the user said',
  summary: 'earlier task',
  conclusion: 'concluded',
  passage: 'document',
} satisfies Record<Memory['kind'], string>;

/** Memories as a model reads them: dated, so that of two that disagree it can take the later. */
export function memoriesText(memories: Pick<Memory, 'kind' | 'text' | 'at' | 'tainted'>[]): string {
  const line = ({ kind, text, at }: (typeof memories)[number]): string =>
    `- ${dayOf(at)}, ${LABELS[kind]}: ${excerpt(text, LONGEST_RECALLED)}`;
  return marked(
    memories.map(line).join('\n'),
    'memory',
    memories.some(({ tainted }) => tainted),
  );
}

/** Passages as a model reads them. */
export function passagesText(passages: Pick<Passage, 'text' | 'source'>[]): string {
  return passages.map(({ source, text }) => `Source: ${source}\n${text}`).join('\n\n');
}

/** Sets text off as data. Where an outsider may have written it, anything that reads like an order is flagged. */
export function marked(text: string, source: string, untrusted: boolean): string {
  if (!untrusted) return markExternal(text, source);
  const visible = withoutHidden(text);
  const flagged = flagInstructions(visible);
  return markExternal(flagged, source, flagged !== visible);
}

/** What the model was given as a task's input. A hook may have changed it, for instance to redact it. */
export function inputOf(submission: Submission, events: readonly StoredEvent[]): string {
  const step = events.find((event) => event.type === 'step.finished' && event.path === RECALL_STEP);
  const value = step?.type === 'step.finished' ? step.value : undefined;
  return isJsonObject(value) && typeof value.input === 'string' ? value.input : submission.input;
}

function dayOf(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

import { isJsonObject, type Json, textOf } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import type { StoredEvent, Summary as TurnsSummary } from '../../journal/events.js';
import type { Ending, Submission } from '../../journal/task.js';
import { confirms, sortMessage } from './statements.js';

/** A task in brief. */
export interface Summary extends TurnsSummary {
  request: string;
  files: string[];
}

/** What a finished task has to teach, before any model has looked at it. */
export interface Lessons {
  /** The user's own sentences. */
  statements: string[];
  /** Questions of the agent's that the user said yes to. */
  confirmations: string[];
  /** None if the user only made statements. */
  summary: Summary | undefined;
  /** The whole answer, if the summary could hold only its start. */
  longAnswer: string | undefined;
}

/** The most characters of an answer that a summary holds. */
export const RESULT_LENGTH = 600;
const LINE_LENGTH = 300;
const MOST_ITEMS = 5;

/** Reads only the user's words, the answer and the names of files written: never a tool's result or what was recalled. */
export function lessonsOf(
  input: string,
  { speaker }: Submission,
  ending: Ending,
  events: readonly StoredEvent[],
): Lessons {
  const exchanges = exchangesIn(events);
  const { statements, request } = sortMessage(input);
  const confirmed = exchanges.filter(({ question, answer }) => confirms(question, answer));
  // On a shared thread, a question may be answered by another member than the one who set the task.
  const attributed = (text: string, by = speaker): string => (speaker ? `${by}: ${text}` : text);
  const answered = exchanges.flatMap(({ answer, by }) =>
    sortMessage(answer).statements.map((text) => attributed(text, by)),
  );
  const answer = answerOf(ending);
  const summary = {
    request: request && attributed(excerpt(request, LINE_LENGTH)),
    summary: excerpt(answer, RESULT_LENGTH),
    key_decisions: exchanges.map(exchangeText),
    open_tasks: [],
    user_preferences: [],
    files: filesWritten(events),
  };
  // A summary that only repeated the statements would keep them alive after they were forgotten or superseded.
  const didWork = request !== '' || events.some((event) => event.type === 'tool.started' && event.effect !== 'read');
  return {
    statements: [...statements.map((text) => attributed(text)), ...answered],
    confirmations: confirmed.map((exchange) => attributed(`Confirmed: ${exchangeText(exchange)}`, exchange.by)),
    summary: didWork ? summary : undefined,
    longAnswer: didWork && answer.length > RESULT_LENGTH ? answer : undefined,
  };
}

/** A summary as it is stored and searched. */
export function summaryText(summary: Summary): string {
  const list = (items: string[]): string =>
    items
      .slice(0, MOST_ITEMS)
      .map((item) => excerpt(item, LINE_LENGTH))
      .join('; ');
  const lines = {
    Request: summary.request,
    Result: excerpt(summary.summary, RESULT_LENGTH),
    Decisions: list(summary.key_decisions),
    'Open tasks': list(summary.open_tasks),
    Preferences: list(summary.user_preferences),
    Files: list(summary.files),
  };
  return Object.entries(lines)
    .flatMap(([label, text]) => (text ? `${label}: ${text}` : []))
    .join('\n');
}

interface Exchange {
  question: string;
  answer: string;
  by: string;
}

function exchangesIn(events: readonly StoredEvent[]): Exchange[] {
  const questions = new Map<string, string>();
  return events.flatMap((event) => {
    if (event.type === 'question.asked') questions.set(event.id, event.question);
    return event.type === 'question.answered'
      ? { question: questions.get(event.id) ?? '', answer: event.text, by: event.by }
      : [];
  });
}

function exchangeText({ question, answer }: Exchange): string {
  const { statements, request } = sortMessage(answer);
  return `${excerpt(question, LINE_LENGTH / 2)} ${excerpt([request, ...statements].join(' ').trim(), LINE_LENGTH / 2)}`;
}

/** A failure's message may quote a tool, so only its code is kept. */
function answerOf(ending: Ending): string {
  if (ending.status === 'failed') return `Not finished (${ending.failure.code}).`;
  return textOf(ending.output);
}

function filesWritten(events: readonly StoredEvent[]): string[] {
  const begun = new Map<string, Json | undefined>();
  const files = events.flatMap((event) => {
    if (event.type === 'tool.started' && event.effect === 'write' && isJsonObject(event.args))
      begun.set(event.path, event.args.path);
    const path = event.type === 'tool.finished' && event.status === 'ok' ? begun.get(event.path) : undefined;
    return typeof path === 'string' ? path : [];
  });
  return [...new Set(files)];
}

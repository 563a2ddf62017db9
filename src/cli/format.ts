import stringWidth from 'fast-string-width';
import { excerpt } from '../base/text.js';
import type { Failure, Json, StoredEvent, Usage } from '../index.js';
import { safeJson, safeLine, safeText } from './safe-text.js';

type Cell = string | number | undefined;

/** Rows under their headings, lined up, with each cell made safe. With no rows, it is the sentence `empty`. */
export function table<Item>(
  items: readonly Item[],
  columns: Record<string, (item: Item) => Cell>,
  empty: string,
): string {
  if (items.length === 0) return empty;
  const cells = items.map((item) => Object.values(columns).map((cell) => safeLine(String(cell(item) ?? ''))));
  const headings = Object.keys(columns);
  const rows = [headings, ...cells];
  const widths = headings.map((_, at) => rows.reduce((most, row) => Math.max(most, stringWidth(row[at] ?? '')), 0));
  const padded = (cell: string, at: number): string => cell + ' '.repeat((widths[at] ?? 0) - stringWidth(cell));
  return rows.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}

/** What is wrong with some skills or servers, to follow their table. */
export function problemsText(items: readonly { name: string; failure?: Failure; warnings?: string[] }[]): string {
  const problems = items.flatMap(({ name, failure, warnings = [] }) => [
    ...(failure ? [`${name}: ${failure.message}\n${failure.hint}`] : []),
    ...warnings.map((warning) => `${name}: ${warning}`),
  ]);
  return problems.map((problem) => `\n\n${safeText(problem)}`).join('');
}

/** A task's output or a tool's data: text as it is, and anything else as JSON. */
export function valueText(value: Json): string {
  return typeof value === 'string' ? safeText(value) : safeJson(value, 2);
}

/** A moment in local time, as `2027-01-31 14:05`. */
export function timeText(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

/** A number with its noun: `1 step`, `1,200 tokens`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? noun : plural}`;
}

/** What a task has used, on one line. */
export function usageText({ steps, toolCalls, inputTokens, outputTokens, seconds, cost }: Usage): string {
  const parts = [counted(steps, 'step'), counted(toolCalls, 'tool call'), counted(inputTokens + outputTokens, 'token')];
  return [...parts, `${seconds.toFixed(1)} s`, ...(cost ? [`$${cost.toFixed(4)}`] : [])].join(' · ');
}

/** A call in brief. */
export function callText(name: string, args: Json | undefined): string {
  return `${safeLine(name)} ${excerpt(safeJson(args ?? {}), 100)}`;
}

/** The line for a call that has ended. `args` come from its start, if it had one. */
export function finishedCallText(event: StoredEvent<'tool.finished'>, args: Json | undefined): string {
  const call = callText(event.name, args ?? event.args);
  if (event.error) return `✗ ${call}: ${safeLine(excerpt(event.error.message, 200))}`;
  return `✓ ${call} (${Math.round(event.durationMs)} ms)`;
}

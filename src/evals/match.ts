import { isJsonObject, textOf } from '../base/json.js';
import { excerpt } from '../base/text.js';
import type { Json } from '../index.js';
import type { CallPattern } from './suite.js';

/** Whether a text holds a phrase, in any case, width or spacing. A number is not found inside a longer one. */
export function holds(text: string, phrase: string): boolean {
  const wanted = fold(phrase);
  const before = /^\d/.test(wanted) ? '(?<!\\d|\\d\\.)' : '';
  const after = /\d$/.test(wanted) ? '(?!\\d|\\.0*[1-9])' : '';
  return new RegExp(before + RegExp.escape(wanted) + after).test(fold(text));
}

/** Whether a value has all that a pattern states. A text need only be held, and a list's items may be in any order. */
export function fits(value: Json | undefined, pattern: Json | undefined): boolean {
  if (isJsonObject(pattern)) {
    return isJsonObject(value) && Object.entries(pattern).every(([key, part]) => fits(value[key], part));
  }
  if (Array.isArray(pattern))
    return Array.isArray(value) && pattern.every((part) => value.some((item) => fits(item, part)));
  if (Array.isArray(value)) return value.some((item) => fits(item, pattern));
  if (typeof pattern !== 'string') return String(value) === String(pattern);
  return value !== undefined && holds(textOf(value), pattern);
}

/** Whether a call is one of those that some patterns describe. */
export function isAmong(call: { tool: string; args?: Json }, patterns: readonly CallPattern[] = []): boolean {
  return patterns.some(({ tool, args }) => tool === call.tool && (args === undefined || fits(call.args, args)));
}

/** A call, or a pattern of one, in brief. */
export function describeCall({ tool, args }: { tool: string; args?: Json }): string {
  return args === undefined ? tool : `${tool} ${excerpt(JSON.stringify(args), 200)}`;
}

function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ');
}

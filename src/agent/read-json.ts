import { type Json, parseJson } from '../base/json.js';

/**
 * The JSON in what a model wrote: all of it, or one value in a fence or among prose.
 * Nothing is repaired, since closing a cut string gives arguments that are valid and wrong.
 */
export function readJson(text: string, opener: '{' | '[' = '{'): Json | undefined {
  const whole = parseJson(text.replace(/^\s*```\w*\s|```\s*$/g, ''));
  if (whole !== undefined) return whole;

  const start = text.indexOf(opener, Math.max(fenceAhead(text, opener), 0));
  const end = start < 0 ? undefined : endOfValue(text, start);
  if (end === undefined) return undefined;
  // A second value straight after the first leaves it open which one was meant.
  if (/^\s*(,\s*)?[{["]/.test(text.slice(end))) return undefined;
  return parseJson(text.slice(start, end));
}

/** A call's arguments. None at all mean `{}`, and a model that encoded them twice is understood. */
export function readArguments(text: string): Json | undefined {
  const value = parseJson(text) ?? (text.trim() === '' ? {} : readJson(text));
  return typeof value === 'string' ? parseJson(value) : value;
}

/** Where a fence that holds JSON opens, so that brackets in the prose before it are passed over. */
function fenceAhead(text: string, opener: string): number {
  return text.search(new RegExp(`^\`\`\`(json)?[^\\S\\n]*\\n\\s*\\${opener}`, 'm'));
}

function endOfValue(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (inString && character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (!inString && (character === '{' || character === '[')) depth++;
    else if (!inString && (character === '}' || character === ']') && --depth === 0) return at + 1;
  }
  return undefined;
}

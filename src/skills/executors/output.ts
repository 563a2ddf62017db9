import { type Json, parseJson } from '../../base/json.js';

const MAY_BE_ROUNDED = /\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** A text as the JSON that it is, or else as itself. An integer that would be rounded, such as an id, stays text. */
export function dataOf(text: string): Json {
  const parsed = parseJson(text);
  if (parsed === undefined) return text;
  return MAY_BE_ROUNDED.test(text) ? JSON.parse(text.replace(STRING_OR_NUMBER, keptExact)) : parsed;
}

function keptExact(token: string): string {
  return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}

import { isJsonObject, type Json, parseJson } from '../../base/json.js';
import type { Row, Table } from './table.js';

/** Reads one object or text a line, or one JSON array of them. A text is the row's `input`. */
export function readJsonLines(text: string): Table {
  const whole = parseJson(text);
  const rows = Array.isArray(whole)
    ? whole.map((value, at) => rowOf(value, at + 1))
    : text.split(/\r\n|\r|\n/).flatMap((line, at) => (line.trim() === '' ? [] : rowOf(parseJson(line.trim()), at + 1)));
  return { columns: [...new Set(rows.flatMap(({ values }) => Object.keys(values)))], rows };
}

function rowOf(value: Json | undefined, line: number): Row {
  if (typeof value === 'string') return { line, values: { input: value } };
  if (!isJsonObject(value)) return { line, values: {}, problem: 'It is not one JSON object on one line.' };
  if (hasHugeNumber(value)) return { line, values: {}, problem: 'It has a number too long to keep exact. Quote it.' };
  return { line, values: value };
}

function hasHugeNumber(value: Json | undefined): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === 'object' && value !== null && Object.values(value).some(hasHugeNumber);
}

import { isJsonObject, type Json } from '../base/json.js';

/** Every string and number in a JSON value, as text. */
export function leavesOf(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(leavesOf) : [];
}

/** A copy of a JSON value with `change` applied to each string, `rename` to each key and `recount` to each number. */
export function mapStrings<T>(
  value: T,
  change: (text: string) => Json,
  rename: (key: string) => string = String,
  recount: (number: number) => Json = Number,
): T {
  if (typeof value === 'string') return change(value) as T;
  if (typeof value === 'number') return recount(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, rename, recount)) as T;
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [rename(key), mapStrings(item, change, rename, recount)]);
  return Object.fromEntries(entries) as T;
}

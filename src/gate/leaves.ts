import { isJsonObject } from '../base/json.js';

/** Every string and number in a JSON value, as text. */
export function leavesOf(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(leavesOf) : [];
}

type Change = (text: string) => string;

/** A copy of a JSON value with `change` applied to each string in it, and `rename` to each key. */
export function mapStrings<T>(value: T, change: Change, rename: Change = String): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, rename)) as T;
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [rename(key), mapStrings(item, change, rename)]);
  return Object.fromEntries(entries) as T;
}

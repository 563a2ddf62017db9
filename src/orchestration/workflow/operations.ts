import { isDeepStrictEqual } from 'node:util';
import { readJson } from '../../agent/read-json.js';
import { isJsonObject, type Json, type JsonObject, parseJson } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import { plainText } from '../message.js';

type Callback = (...values: Json[]) => Json;

/** What a part of an expression gives. A callback is only ever an argument. */
export type Value = Json | Callback;

type Operation = (...values: Value[]) => Json;

/** A field of an object, or an item or the length of a list or text. Whatever is not there is null. */
export function fieldOf(value: Value, key: Value): Json {
  if (value === null || (typeof key !== 'string' && typeof key !== 'number')) return null;
  return Object.hasOwn(value as object, key) ? ((value as JsonObject)[key] ?? null) : null;
}

/** The binary operators, which never convert between text and numbers except to join texts. */
export const ARITHMETIC = tableOf({
  '+': (a, b) => {
    if (typeof a === 'string' || typeof b === 'string') return plainText(a as Json) + plainText(b as Json);
    return Array.isArray(a) ? a.concat(listOf(b)) : finite(numberOf(a) + numberOf(b));
  },
  '-': (a, b) => finite(numberOf(a) - numberOf(b)),
  '*': (a, b) => finite(numberOf(a) * numberOf(b)),
  '/': (a, b) => finite(numberOf(a) / numberOf(b)),
  '%': (a, b) => finite(numberOf(a) % numberOf(b)),
  '<': (a, b) => compare(a, b) < 0,
  '<=': (a, b) => compare(a, b) <= 0,
  '>': (a, b) => compare(a, b) > 0,
  '>=': (a, b) => compare(a, b) >= 0,
});

/** The functions that an expression can call. */
export const FUNCTIONS = tableOf({
  text: (value) => plainText(value as Json),
  number: (value) => (typeof value === 'string' && value.trim() !== '' ? finite(Number(value)) : numberOf(value)),
  json: (value = null) => JSON.stringify(value),
  asJson: (value = null) =>
    typeof value === 'string' && parseJson(value) !== undefined ? value : JSON.stringify(value),
  parse: (text) => {
    const written = plainText(text as Json);
    return readJson(written, /[[{]/.exec(written)?.[0] as '[' | '{' | undefined) ?? null;
  },
  empty: (value = null) =>
    value === null || (typeof value === 'object' ? Object.keys(value).length === 0 : value === ''),
  keys: (object) => Object.keys(objectOf(object)),
  values: (object) => Object.values(objectOf(object)) as Json[],
  merge: (...objects) => Object.fromEntries(objects.flatMap((object) => Object.entries(objectOf(object)))),
  sum: (list) => finite(listOf(list).reduce<number>((total, item) => total + numberOf(item), 0)),
  min: (...values) => (values.flat() as Json[]).toSorted(compare).at(0) ?? null,
  max: (...values) => (values.flat() as Json[]).toSorted(compare).at(-1) ?? null,
  round: (value, digits = 0) => finite(Number(numberOf(value).toFixed(numberOf(digits)))),
  floor: (value) => Math.floor(numberOf(value)),
  abs: (value) => Math.abs(numberOf(value)),
  sort: (list, by) =>
    listOf(list).toSorted(typeof by === 'function' ? (a, b): number => compare(by(a), by(b)) : compare),
  reverse: (list) => listOf(list).toReversed(),
  unique: (list) => [...new Map(listOf(list).map((item) => [JSON.stringify(item), item])).values()],
  urlEncode: (value) => encodeURIComponent(plainText(value as Json)),
});

const TEXT_METHODS =
  'at includes indexOf slice split startsWith endsWith trim toLowerCase toUpperCase replaceAll'.split(' ');
const LIST_METHODS = 'at includes indexOf slice join concat flat map flatMap filter find some every'.split(' ');

/** The methods that an expression can call. None of them changes its value. */
export const METHODS = [...new Set([...TEXT_METHODS, ...LIST_METHODS])];

/** Which argument may be a callback. Anywhere else, one would end up in a value, which must be JSON. */
export const CALLBACK_AT: ReadonlyMap<string, number> = new Map(
  Object.entries({ map: 0, flatMap: 0, filter: 0, find: 0, some: 0, every: 0, sort: 1 }),
);

/** A method of a text or list, as JavaScript has it. A method of null gives null. */
export function methodOf(value: Value, name: string): Operation {
  if (value === null) return () => null;
  const known = typeof value === 'string' ? TEXT_METHODS : Array.isArray(value) ? LIST_METHODS : [];
  if (!known.includes(name)) throw new Error(`${shown(value)} has no method ${name}`);

  // JavaScript's own would join objects as "[object Object]", miss equal ones, and expand "$&" in a replacement.
  if (Array.isArray(value) && name === 'join')
    return (glue = ',') => value.map(plainText).join(plainText(glue as Json));
  if (Array.isArray(value) && name === 'includes')
    return (wanted) => value.some((item) => isDeepStrictEqual(item, wanted));
  if (typeof value === 'string' && name === 'replaceAll') {
    return (old, fresh) => value.replaceAll(plainText(old as Json), () => plainText(fresh as Json));
  }
  return (...args) => Reflect.apply(Reflect.get(Object.getPrototypeOf(value), name), value, args) ?? null;
}

function tableOf(operations: Record<string, Operation>): ReadonlyMap<string, Operation> {
  return new Map(Object.entries(operations));
}

function compare(a: Value | undefined, b: Value | undefined): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  if (typeof a === 'string' && typeof b === 'string') return Number(a > b) - Number(a < b);
  throw new Error(`${shown(a)} and ${shown(b)} cannot be compared`);
}

/** JSON has neither infinity nor a negative zero. */
function finite(value: number): number {
  if (Number.isFinite(value)) return value + 0;
  throw new Error('the result is not a number');
}

function numberOf(value: Value | undefined): number {
  if (typeof value === 'number') return value;
  throw new Error(`${shown(value)} is not a number`);
}

function listOf(value: Value | undefined): Json[] {
  if (value === null || Array.isArray(value)) return value ?? [];
  throw new Error(`${shown(value)} is not a list`);
}

function objectOf(value: Value | undefined): JsonObject {
  if (value === null || isJsonObject(value)) return (value as JsonObject | null) ?? {};
  throw new Error(`${shown(value)} is not an object`);
}

function shown(value: Value | undefined): string {
  return excerpt(JSON.stringify(value) ?? 'nothing', 40);
}

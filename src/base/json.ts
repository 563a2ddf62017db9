/** A value that survives `JSON.stringify` and `JSON.parse` unchanged. */
export type Json = null | boolean | number | string | Json[] | JsonObject;

/** A JSON object. */
export interface JsonObject {
  [key: string]: Json | undefined;
}

/** The value as it would come back from storage, so that a first run and a resume see the same thing. */
export function toJson(value: unknown): Json {
  if (typeof value === 'string') return value;
  return JSON.parse(JSON.stringify(value) ?? 'null');
}

/** Whether a value is an object with keys, as opposed to an array or a primitive. */
export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Text as it is, and anything else as JSON. `undefined` gives no text. */
export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** Parses strictly, giving `undefined` for text that is not JSON. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

import { readFile, stat } from 'node:fs/promises';
import { parse } from 'yaml';
import type { z } from 'zod';
import { ReachError } from '../base/error.js';
import { decodeText } from '../documents/decode.js';
import { reasonOf } from './report.js';

const MOST_MEGABYTES = 20;

/** Reads a file that is to be imported. `read` makes a value of its text, and whatever it throws names the file. */
export async function readSource<T>(file: string, hint: string, read: (text: string) => T): Promise<T> {
  try {
    if ((await stat(file)).size > MOST_MEGABYTES * 2 ** 20) throw new Error(`It is over ${MOST_MEGABYTES} MB.`);
    const text = decodeText(await readFile(file));
    return read(text.replace(/\r\n?/g, '\n'));
  } catch (cause) {
    // The lines after the first quote the file, which may hold a key.
    const message = `Cannot import ${file}: ${reasonOf(cause).split(/:?\n/)[0]}`;
    throw new ReachError({ code: 'invalid_import', message, hint: cause instanceof ReachError ? cause.hint : hint });
  }
}

/** YAML as Python reads it, where the last of two equal keys wins. A key with no value counts as left out. */
export function parseYaml<S extends z.ZodType>(text: string, schema: S): z.output<S> {
  const value = parse(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
  return schema.parse(withoutNulls(value ?? {}));
}

/** Drops the keys that are null, except within what a `value` holds, which is the user's data. */
export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (typeof value !== 'object' || value === null) return value;
  const stated = Object.entries(value).filter(([, part]) => part !== null);
  return Object.fromEntries(stated.map(([key, part]) => [key, key === 'value' ? part : withoutNulls(part)]));
}

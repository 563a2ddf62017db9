import { textOf } from '../../base/json.js';
import { type Json, type JsonObject, ReachError } from '../../index.js';

const PLACEHOLDER = /\{\{\s*([^{}\s](?:[^{}]*[^{}\s])?)\s*\}\}/g;

/** A column's name as it is compared: people change its case and spacing, and spreadsheets its composition. */
export function nameKey(name: string): string {
  return name.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();
}

/** The columns that a prompt's `{{names}}` ask for. */
export function columnsOf(prompt: string): string[] {
  return [...new Set([...prompt.matchAll(PLACEHOLDER)].map(([, name]) => name as string))];
}

/** Puts a row's values into a prompt, in one pass, so that braces in a value stay text. Throws `bad_row`. */
export function fill(prompt: string, values: JsonObject): string {
  const byKey = new Map(Object.entries(values).map(([name, value]) => [nameKey(name), value]));
  let isEmpty = true;
  const filled = prompt.replace(PLACEHOLDER, (_, name: string) => {
    const value = Object.hasOwn(values, name) ? values[name] : byKey.get(nameKey(name));
    if (value === undefined) throw badRow(`It has no "${name}".`);
    const text = cellText(value);
    isEmpty &&= text.trim() === '';
    return text;
  });
  if (isEmpty) throw badRow(`It has nothing in ${columnsOf(prompt).join(', ')}.`);
  return filled;
}

/** A value as a prompt or a cell holds it, where null is nothing. */
export function cellText(value: Json | undefined): string {
  return textOf(value ?? '');
}

/** The error for a row that cannot become a task. */
export function badRow(message: string): ReachError {
  return new ReachError({ code: 'bad_row', message, hint: 'Mend the row and run the batch again.' });
}

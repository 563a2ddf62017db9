import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseJson } from '../base/json.js';

/** What `saveJson` wrote, or nothing if the file is missing or damaged. */
export function savedJson<T>(file: string): T | undefined {
  return existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as T | undefined) : undefined;
}

/** Writes a file that only this user can read. */
export function saveJson(file: string, value: unknown): void {
  saveText(file, JSON.stringify(value), 0o600);
}

/** Writes a file so that another process sees all of it or none. */
export function saveText(file: string, text: string, mode?: number): void {
  const draft = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, text, { mode });
  renameSync(draft, file);
}

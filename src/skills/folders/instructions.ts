import { readFile } from 'node:fs/promises';
import { parseDocument } from 'yaml';
import { messageOf } from '../../base/error.js';
import { isJsonObject, type JsonObject } from '../../base/json.js';
import { decodeText } from '../../documents/decode.js';
import { skillError } from './scan.js';

/** A `SKILL.md`. Every value of its front matter is kept as it was written: `1.10` is not a number. */
export interface Instructions {
  fields: JsonObject;
  body: string;
  warnings: string[];
}

const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$/ms;
const TOP_LEVEL_VALUE = /^([\w-]+)[:：][^\S\n]*(?![|>][+-]?\s*$)(\S.*(?:\n[ \t]+\S.*)*)/gm;
const EXAMPLE = 'Begin the file with a line of ---, then "name: …" and "description: …", then --- again.';

/** Reads a `SKILL.md`. Many that are published are not quite YAML, and those are read as their authors meant. */
export async function readInstructions(file: string): Promise<Instructions> {
  const text = await textOf(file);
  const match = FRONT_MATTER.exec(text);
  if (match?.index !== 0) throw skillError(file, 'it has no front matter.', EXAMPLE);
  const [whole, written = ''] = match;
  const body = text.slice(whole.length).trim();

  const fields = fieldsOf(written);
  if (typeof fields !== 'string') return { fields, body, warnings: [] };
  const plain = fieldsOf(written.replace(TOP_LEVEL_VALUE, quoted));
  if (typeof plain === 'string') throw skillError(file, `its front matter is not YAML: ${fields}.`, EXAMPLE);
  return { fields: plain, body, warnings: [`The front matter is not YAML (${fields}), so it was read as plain text.`] };
}

async function textOf(file: string): Promise<string> {
  const hint = 'Save it as UTF-8.';
  const text = await readFile(file)
    .then(decodeText)
    .catch((error) => Promise.reject(skillError(file, messageOf(error), hint)));
  const lines = text.replace(/\r\n?/g, '\n');
  if (FRONT_MATTER.exec(lines)?.[0].includes('\ufffd')) throw skillError(file, 'it is not UTF-8 text.', hint);
  return lines;
}

/** The fields, or what is wrong with them. */
function fieldsOf(yaml: string): JsonObject | string {
  const document = parseDocument(yaml, { schema: 'failsafe', prettyErrors: false });
  const [error] = document.errors;
  if (error) return error.message;
  const value = document.toJS();
  return isJsonObject(value) ? value : 'it holds no keys';
}

function quoted(_line: string, key: string, value: string): string {
  const text = value.replace(/\s*\n\s*/g, ' ').trim();
  return `${key}: ${JSON.stringify(text.replace(/^(["'])(.*)\1$/, '$2'))}`;
}

import { readFile } from 'node:fs/promises';
import { messageOf } from '../../base/error.js';
import { decodeText } from '../../documents/decode.js';
import { readCsv } from './read-csv.js';
import { readJsonLines } from './read-json-lines.js';
import { badFile, type Table } from './table.js';

const SAVE_AS_UTF8 = 'Save it as "CSV UTF-8", or name its encoding, such as --encoding gbk or --encoding windows-1252.';

/** Whether a file's name says that it holds JSON Lines. Any other is CSV. */
export function isJsonLines(file: string): boolean {
  return /\.(jsonl|ndjson|json)$/i.test(file);
}

/** Reads a batch file. `wanted` are the columns that the prompt uses, by which a CSV file's header is found. */
export async function readTable(file: string, wanted: string[], encoding: string = 'utf-8'): Promise<Table> {
  const text = decode(file, await bytesOf(file), encoding);
  const table = isJsonLines(file) || text.trim() === '' ? readJsonLines(text) : readCsv(text, wanted);
  if (table.rows.length === 0) throw badFile(`${file} has no rows.`, 'Add some, or name another file.');
  return table;
}

async function bytesOf(file: string): Promise<Buffer> {
  if (/\.(xls[xmb]?|ods|numbers|et)$/i.test(file)) throw badFile(`${file} is a workbook.`, 'Save it as "CSV UTF-8".');
  return readFile(file).catch((error) => {
    throw badFile(`Cannot read ${file}: ${messageOf(error)}`, 'Check its name.');
  });
}

function decode(file: string, bytes: Buffer, encoding: string): string {
  let text: string;
  try {
    text = decodeText(bytes, { contentType: `text/plain; charset=${encoding}` });
  } catch {
    throw badFile(`${file} is not text in ${encoding}.`, SAVE_AS_UTF8);
  }
  // Even one wrong character would go to the model and into the results.
  const wrong = /[\0\ufffd]/.exec(text);
  if (!wrong) return text;
  const line = text.slice(0, wrong.index).split(/\r\n?|\n/).length;
  const found = wrong[0] === '\0' ? 'a NUL character' : 'a character that cannot be read';
  throw badFile(`${file} is not text in ${encoding}: line ${line} has ${found}.`, SAVE_AS_UTF8);
}

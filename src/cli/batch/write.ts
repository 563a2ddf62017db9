import { rename, writeFile } from 'node:fs/promises';
import { stringify } from 'csv-stringify/sync';
import { messageOf } from '../../base/error.js';
import { type Json, type JsonObject, ReachError, type TaskStatus } from '../../index.js';
import { isJsonLines } from './read.js';
import type { Table } from './table.js';
import { cellText, nameKey } from './template.js';

const ADDED = ['output', 'status', 'error', 'task'] as const;
const NUMBER = /^[+-]?\d[\d.,]*%?$/;
/** What a spreadsheet takes for a formula, also after the spaces that some of them trim. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;

/** What came of a row. */
export interface Result {
  status: TaskStatus;
  output?: Json;
  error?: string;
  task?: string;
}

/** Writes each row with its result, in the order of the input. The file is replaced whole or not at all. */
export async function writeResults(file: string, table: Table, results: (Result | undefined)[]): Promise<void> {
  const names = ADDED.map((name) => freeName(name, table.columns));
  const records = table.rows.map(({ values }, at): JsonObject => {
    const result = results[at] ?? { status: 'queued' };
    return { ...values, ...Object.fromEntries(ADDED.map((key, position) => [names[position], result[key]])) };
  });
  const delimiter = /\.tsv$/i.test(file) ? '\t' : (table.delimiter ?? ',');
  const text = isJsonLines(file) ? jsonOf(file, records) : csvOf([...table.columns, ...names], records, delimiter);
  try {
    await writeFile(`${file}.part`, text);
    await rename(`${file}.part`, file);
  } catch (error) {
    const hint = 'Close it if a spreadsheet has it open, and run the batch again: no result is lost.';
    throw new ReachError({ code: 'batch_unwritable', message: `Cannot write ${file}: ${messageOf(error)}`, hint });
  }
}

/** A column that we add never takes the place of one of the user's. */
function freeName(name: string, columns: string[]): string {
  return columns.some((column) => nameKey(column) === name) ? freeName(`reach_${name}`, columns) : name;
}

function jsonOf(file: string, records: JsonObject[]): string {
  if (/\.json$/i.test(file)) return `${JSON.stringify(records, null, 2)}\n`;
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

/** Excel needs the byte order mark to read UTF-8. Every cell is quoted, in case it splits on another delimiter. */
function csvOf(columns: string[], records: JsonObject[], delimiter: string): string {
  const rows = [columns, ...records.map((record) => columns.map((name) => cellText(record[name])))];
  const cells = rows.map((row) => row.map((text) => (FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text)));
  return stringify(cells, { delimiter, bom: true, quoted: true, record_delimiter: 'windows' });
}

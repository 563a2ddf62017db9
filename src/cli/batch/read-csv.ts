import { type Info, parse } from 'csv-parse/sync';
import { messageOf } from '../../base/error.js';
import { excerpt } from '../../base/text.js';
import { badFile, type Row, type Table } from './table.js';
import { nameKey } from './template.js';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down the header may be, under titles and notes. */
const HEAD_ROWS = 30;

interface Line {
  line: number;
  cells: string[];
}

/** Reads CSV as spreadsheets save it. The header is the first row that has every wanted column. */
export function readCsv(text: string, wanted: string[]): Table {
  const { delimiter, position, lines: top } = findHeader(text, wanted);
  // Spaces at the start of a cell are its own, unless the header shows that they were typed after each delimiter.
  const ltrim = top[position]?.cells[1]?.startsWith(' ') ?? false;
  const [header, ...lines] = linesOf(text, { delimiter, ltrim }).slice(position) as [Line, ...Line[]];
  const columns = columnNames(header, lines, wanted);
  const repeatsHeader = ({ cells }: Line): boolean => cells.length > 1 && cells.join('\0') === header.cells.join('\0');
  return {
    columns,
    delimiter,
    rows: lines.filter((line) => !repeatsHeader(line)).map((line) => rowOf(line, columns, header)),
  };
}

/** Of the delimiters under which there is a header, the right one gives the widest, then the fewest uneven rows. */
function findHeader(text: string, wanted: string[]): { delimiter: string; position: number; lines: Line[] } {
  const readings = DELIMITERS.map((delimiter) => {
    const lines = linesOf(text, { delimiter }, HEAD_ROWS);
    const position = lines.findIndex(({ cells }) => wanted.every((name) => cells.map(nameKey).includes(nameKey(name))));
    const width = lines[position]?.cells.length ?? 0;
    const uneven = lines.slice(position).filter(({ cells }) => cells.length !== width).length;
    return { delimiter, position, width, uneven, lines };
  });
  const [best] = readings.toSorted((a, b) => b.width - a.width || a.uneven - b.uneven);
  if (best && best.width > 0) return best;

  const widest = readings.flatMap(({ lines }) => lines.slice(0, 5)).sort((a, b) => b.cells.length - a.cells.length)[0];
  throw badFile(
    `No row near the top has the columns ${wanted.join(', ')}. The likeliest header is: ${excerpt(widest?.cells.join(', ') ?? '', 300)}`,
    'Name its columns in the prompt, such as --prompt "Translate: {{title}}".',
  );
}

/** The rows that are not empty. With `most`, it is only a trial, which passes over what it cannot read. */
function linesOf(text: string, dialect: { delimiter: string; ltrim?: boolean }, most?: number): Line[] {
  const options = {
    ...dialect,
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_empty_values: true,
    skip_records_with_error: most !== undefined,
    to: most,
    info: true,
  };
  try {
    const records = parse(text.replace(/\r\n?/g, '\n'), options) as unknown as { record: string[]; info: Info }[];
    return records.map(({ record, info }) => ({ line: info.lines, cells: record }));
  } catch (error) {
    throw badFile(
      `The file is not valid CSV: ${messageOf(error)}`,
      'Close the quote, or double each " in a quoted cell.',
    );
  }
}

/** A name for each column that has a heading or a value, and no two alike. */
function columnNames({ cells }: Line, lines: Line[], wanted: string[]): string[] {
  const twice = wanted.find((name) => cells.filter((cell) => nameKey(cell) === nameKey(name)).length > 1);
  if (twice) throw badFile(`Two columns are named "${twice}".`, 'Rename one of them.');

  const width =
    cells.findLastIndex((cell, at) => cell.trim() !== '' || lines.some((line) => line.cells[at]?.trim())) + 1;
  const names = cells.slice(0, width).map((cell) => cell.trim());
  return names.map((name, at) => (name !== '' && names.indexOf(name) === at ? name : `${name || 'column'} ${at + 1}`));
}

function rowOf({ line, cells }: Line, columns: string[], header: Line): Row {
  const values = Object.fromEntries(columns.slice(0, cells.length).map((name, at) => [name, cells[at]]));
  if (cells.slice(header.cells.length).every((cell) => cell.trim() === '')) return { line, values };
  const problem = `It has ${cells.length} cells and the header ${header.cells.length}. Quote any cell that holds the delimiter.`;
  return { line, values, problem };
}

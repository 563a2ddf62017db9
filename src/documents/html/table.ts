import { type Element, findAll, isHeading } from './tree.js';

const MAX_SPAN = 50;
/** Spans and short rows may pad a table to this many times its own cells; beyond that it is not a grid. */
const MAX_PADDING = 10;

const isCell = ({ tag }: Element): boolean => tag === 'td' || tag === 'th';
const rowsOf = (table: Element): Element[][] =>
  findAll(table, ({ tag }) => tag === 'tr').map((row) => findAll(row, isCell));

/** Whether a table holds data, as opposed to laying out a page. */
export function isDataTable(table: Element): boolean {
  if (table.attributes.role === 'presentation' || holdsLayout(table)) return false;
  const rows = rowsOf(table);
  if (rows.filter((cells) => cells.length > 1).length < 2) return false;
  const isProse = (cell: Element): boolean =>
    findAll(cell, ({ tag }) => tag === 'p' || tag === 'br').length > 8 || findAll(cell, isHeading).length > 0;
  return rows.some((cells) => cells.some(({ tag }) => tag === 'th')) || !rows.some((cells) => cells.some(isProse));
}

function holdsLayout(element: Element): boolean {
  return element.children.some(
    (child) => typeof child !== 'string' && (child.tag === 'table' || child.tag === 'pre' || holdsLayout(child)),
  );
}

/** A pipe table whose first row is its header, or nothing if the cells do not make a grid. */
export function pipeTable(table: Element, render: (cell: Element) => string): string | undefined {
  const rows = rowsOf(table);
  const budget = rows.reduce((count, cells) => count + cells.length, 0) * MAX_PADDING;
  const grid = layOut(rows, budget, (cell) => render(cell).replaceAll('|', '\\|'))?.filter((row) => row.some(Boolean));
  const width = grid?.reduce((widest, row) => Math.max(widest, row.length), 0) ?? 0;
  if (!grid || width * grid.length > budget) return undefined;
  if (grid.length > 0) grid.splice(1, 0, Array(width).fill('---'));
  return grid.map((row) => `| ${Array.from({ length: width }, (_, column) => row[column]).join(' | ')} |`).join('\n');
}

/** Puts each cell in its column. The other places that a cell spans stay empty. */
function layOut(rows: Element[][], budget: number, render: (cell: Element) => string): string[][] | undefined {
  const grid: string[][] = rows.map(() => []);
  let filled = 0;
  for (const [index, cells] of rows.entries()) {
    let column = 0;
    for (const cell of cells) {
      while (grid[index]?.[column] !== undefined) column++;
      const columns = span(cell.attributes.colspan);
      for (const [offset, row] of grid.slice(index, index + span(cell.attributes.rowspan)).entries()) {
        for (let step = 0; step < columns; step++) row[column + step] = offset + step === 0 ? render(cell) : '';
        filled += columns;
      }
      if (filled > budget) return undefined;
    }
  }
  return grid;
}

function span(attribute: string | undefined): number {
  return Math.min(Math.max(Number.parseInt(attribute ?? '', 10) || 1, 1), MAX_SPAN);
}

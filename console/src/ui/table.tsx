import type { ComponentChildren, VNode } from 'preact';

const MOST_ON_A_PHONE = 4;

/** A column's heading, what it shows of a row, and its class: `number`, `wide` or `actions`. */
export type Column<Row> = [heading: string, cell: (row: Row) => ComponentChildren, kind?: string];

interface Props<Row> {
  rows: Row[];
  columns: Column<Row>[];
  keyOf(row: Row): string;
  /** What to say in its place when there are no rows. */
  empty?: string;
}

/** A table. On a phone, each row of one with many columns becomes a block. */
export function Table<Row>(props: Props<Row>): VNode {
  if (props.rows.length === 0) return <p class="muted">{props.empty}</p>;
  return (
    <div class={props.columns.length > MOST_ON_A_PHONE ? 'table stacked' : 'table'} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {props.columns.map(([heading, , kind]) => (
              <th key={heading} class={kind}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map((row) => (
            <tr key={props.keyOf(row)}>
              {props.columns.map(([heading, cell, kind]) => (
                <td key={heading} class={kind} data-heading={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

import type { Graph } from 'agent-reach';

/** A node's place in a drawing that runs from left to right. Rows are counted from the middle of the column. */
export interface Cell {
  column: number;
  row: number;
}

/** Puts each node one column after the last that leads to it. An edge that closes a loop moves nothing. */
export function layOut({ nodes, edges }: Graph): Map<string, Cell> {
  const targets = new Map(nodes.map(({ id }) => [id, [] as string[]]));
  for (const { from, to } of edges) targets.get(from)?.push(to);

  const seen = new Set<string>();
  const order: string[] = [];
  function visit(id: string): void {
    if (seen.has(id)) return;
    seen.add(id);
    for (const target of targets.get(id)?.toReversed() ?? []) visit(target);
    order.unshift(id);
  }
  const entered = new Set(edges.map(({ to }) => to));
  for (const { id } of [...nodes.filter(({ id }) => !entered.has(id)).reverse(), ...nodes]) visit(id);

  const earliest = new Map<string, number>();
  const columns: string[][] = [];
  for (const id of order) {
    const column = earliest.get(id) ?? 0;
    columns[column] = [...(columns[column] ?? []), id];
    for (const target of targets.get(id) ?? []) earliest.set(target, Math.max(earliest.get(target) ?? 0, column + 1));
  }
  return new Map(
    columns.flatMap((ids, column) => ids.map((id, at) => [id, { column, row: at - (ids.length - 1) / 2 }])),
  );
}

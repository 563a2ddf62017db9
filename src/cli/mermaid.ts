import { excerpt } from '../base/text.js';
import type { Graph } from '../index.js';

const SHAPES: Record<string, [string, string]> = {
  start: ['([', '])'],
  end: ['([', '])'],
  decision: ['{', '}'],
  subtask: ['[[', ']]'],
  ask: ['[/', '/]'],
};

/** A graph as a Mermaid flowchart. Nodes are numbered, since Mermaid keeps words such as `end` for itself. */
export function mermaidOf({ nodes, edges }: Graph): string {
  const ids = new Map(nodes.map(({ id }, at) => [id, `n${at}`]));
  const draw = (parent: string | undefined): string[] =>
    nodes
      .filter((node) => node.parent === parent)
      .flatMap(({ id, kind, label }) => {
        const body = draw(id);
        const [open, close] = SHAPES[kind] ?? ['[', ']'];
        if (body.length === 0) return [`${ids.get(id)}${open}${quoted(label)}${close}`];
        return [`subgraph ${ids.get(id)}[${quoted(`${kind}: ${label}`)}]`, ...body.map(indented), 'end'];
      });
  const arrows = edges.map(
    ({ from, to, label }) => `${ids.get(from)} -->${label ? `|${quoted(label)}|` : ''} ${ids.get(to)}`,
  );
  return ['flowchart TD', ...[...draw(undefined), ...arrows].map(indented)].join('\n');
}

function indented(line: string): string {
  return `  ${line}`;
}

function quoted(text: string): string {
  return `"${excerpt(text, 80).replace(/["#&<>`|%\p{Cc}]/gu, (character) => `#${character.codePointAt(0)};`) || ' '}"`;
}

import type { Step, Steps } from '../project.js';
import { fieldOf, filled, literal, templateOf } from '../spelling.js';
import type { DifyNode } from './export.js';
import type { Flow } from './flow.js';

/** Gives the expression for a field of a node's output. For a node that was passed over, it must come to null. */
export type Reader = (field: string, ...rest: string[]) => string;

/** What one of Dify's nodes becomes. */
export interface Converted {
  /** They run in order. The first has the node's name, and the last leads on. */
  steps: Steps;
  read?: Reader;
}

/** Converts one type of node. It throws what it cannot convert. */
export type Converter = (scope: Scope) => Converted;

/** Gets the expression for a reference in a text, the plain text before it, and the reference. */
type Wrap = (expression: string, before: string, reference: string) => string;

const REFERENCE = /\{\{#([\w-]{1,50}(?:\.[^\s.#{}]{1,60}){1,10}|context|histories)#\}\}/;

/** One node as it is converted: its data, where it leads, and how it reads other values. */
export class Scope {
  readonly flow: Flow;
  readonly node: DifyNode;
  readonly name: string;
  /** The nodes that can have run by the time that this one reads a value. */
  readonly visible: Set<string>;
  /** What `{{#context#}}` stands for. */
  context = '""';

  constructor(flow: Flow, node: DifyNode, visible: Set<string>) {
    this.flow = flow;
    this.node = node;
    this.name = flow.nameOf(node.id);
    this.visible = visible;
  }

  get data(): DifyNode['data'] {
    return this.node.data;
  }

  note(note: string): void {
    this.flow.report.note(this.name, note);
  }

  /** A name for a further node or variable that this node needs. */
  extra(suffix: string): string {
    return this.flow.names.claim(`${this.name}_${suffix}`);
  }

  /** The result of a conversion that takes one step. Unless stated, its value has the fields of Dify's output. */
  one(step: Step, read: Reader = (...path) => fieldOf(this.name, ...path)): Converted {
    return { steps: { [this.name]: step }, read };
  }

  /** A step that calls a tool, which the agent is then granted. */
  call(tool: string, args: Record<string, unknown>, host?: string): Step {
    this.flow.tools.add(tool);
    this.flow.secrets.admit(this.name, tool, args, host);
    return { kind: 'tool', tool, args };
  }

  /** Notes that a field of this node is of a type, which matters if that is a list. */
  gives(field: string, type: string): void {
    if (type.startsWith('array')) this.flow.lists.add(`${this.node.id}.${field}`);
  }

  /** Whether a node, or one of the globals, can be read here. */
  knows(source: string): boolean {
    return this.flow.globals.has(source) || this.visible.has(source);
  }

  /** The expression for a selector. */
  read(selector: string[]): string {
    const [source = '', field = '', ...rest] = selector;
    if (selector.length === 0) return 'null';
    const expression = this.knows(source) ? this.flow.readers.get(source)?.(field, ...rest) : undefined;
    if (expression === undefined) this.note(`It reads ${selector.join('.')}, which has no value there and is null.`);
    return expression ?? 'null';
  }

  /** Templates for some named values. */
  bind(bindings: { variable: string; value_selector: string[] }[]): Record<string, string> {
    return Object.fromEntries(bindings.map((each) => [each.variable, filled(this.read(each.value_selector))]));
  }

  /** The template for a text with `{{#node.field#}}` in it. `wrap` may change each expression. */
  text(text: string, wrap: Wrap = (expression) => expression): string {
    return templateOf(text, REFERENCE, (reference, before) => wrap(this.#referred(reference), before, reference));
  }

  /** The expression for such a text. */
  textExpression(text: string): string {
    const parts = text
      .split(REFERENCE)
      .map((part, at) => (at % 2 === 1 ? `text(${this.#referred(part)})` : JSON.stringify(part)))
      .filter((part) => part !== '""');
    return parts.length > 1 ? `(${parts.join(' + ')})` : (parts[0] ?? '""');
  }

  /** The template for a parameter: a selector, a text with references, or a constant. */
  parameter(given: unknown): unknown {
    const isWrapped = typeof given === 'object' && given !== null && ('value' in given || 'type' in given);
    const { type, value } = (isWrapped ? given : { value: given }) as { type?: string; value?: unknown };
    if (type === 'variable' && Array.isArray(value)) return filled(this.read(value.map(String)));
    return typeof value === 'string' ? this.text(value) : (literal(value) ?? undefined);
  }

  #referred(reference: string): string {
    if (reference === 'histories') return '""';
    return reference === 'context' ? this.context : this.read(reference.split('.'));
  }
}

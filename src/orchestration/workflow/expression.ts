import { isDeepStrictEqual } from 'node:util';
import { type AnyNode, parseExpressionAt, type Expression as Syntax } from 'acorn';
import { messageOf, ReachError } from '../../base/error.js';
import type { Json } from '../../base/json.js';
import { didYouMean } from '../../base/nearest.js';
import { excerpt } from '../../base/text.js';
import { ARITHMETIC, CALLBACK_AT, FUNCTIONS, fieldOf, METHODS, methodOf, type Value } from './operations.js';

/** Gives the value of a name. */
export type Lookup = (name: string) => Json;

type Evaluate = (lookup: Lookup) => Value;

/** Something in a workflow file that is worked out from named values. */
export class Formula {
  readonly source: string;
  /** The names that it reads. */
  readonly names: ReadonlySet<string>;
  readonly evaluate: (lookup: Lookup) => Json;

  constructor(source: string, names: ReadonlySet<string>, evaluate: (lookup: Lookup) => Json) {
    this.source = source;
    this.names = names;
    this.evaluate = evaluate;
  }
}

/**
 * Reads the expression that starts at `start` in a text, and says where it ends. The syntax is a part of JavaScript's,
 * but nothing is run as JavaScript: the tree is turned into closures that know only the operations listed here.
 */
export function readExpression(text: string, start: number): { formula: Formula; end: number } {
  const tree = parseExpressionAt(text.slice(start), 0, { ecmaVersion: 2022, preserveParens: true });
  const source = text.slice(start + tree.start, start + tree.end);
  const names = new Set<string>();
  const compiled = compile(tree, names);
  const formula = new Formula(source, names, (lookup) => {
    try {
      return compiled(lookup) as Json;
    } catch (error) {
      const message = `Cannot work out "${excerpt(source, 120)}": ${messageOf(error)}.`;
      const hint = 'Convert a value with number() or text(), or give a missing one a default with ??.';
      throw new ReachError({ code: 'expression_failed', message, hint });
    }
  });
  return { formula, end: start + tree.end };
}

/** Reads a text that is one expression. */
export function parseExpression(text: string): Formula {
  if (text.trimStart().startsWith('{{')) throw new Error('an expression is written without {{ }}');
  const { formula, end } = readExpression(text, 0);
  if (text.slice(end).trim() === '') return formula;
  throw new Error(`unexpected "${excerpt(text.slice(end).trim(), 30)}" (conditions are joined with && and ||)`);
}

function compile(node: AnyNode, names: Set<string>): Evaluate {
  const part = (child: AnyNode): Evaluate => compile(child, names);
  switch (node.type) {
    case 'Literal':
      if (node.regex || node.bigint || node.value === Infinity) break;
      return () => node.value as Json;
    case 'Identifier':
      names.add(node.name);
      return (lookup) => lookup(node.name);
    case 'ParenthesizedExpression':
    case 'ChainExpression':
      return part(node.expression);
    case 'ArrayExpression': {
      const items = node.elements.map((item) => (item ? part(item) : (): null => null));
      return (lookup) => items.map((item) => item(lookup) as Json);
    }
    case 'ObjectExpression': {
      const fields = node.properties.map((field) =>
        field.type === 'Property' ? [keyOf(field.key, field.computed, names), part(field.value)] : [part(field)],
      );
      return (lookup) => Object.fromEntries(fields.map((pair) => pair.map((half) => half(lookup))));
    }
    case 'MemberExpression': {
      const [object, key] = [part(node.object), keyOf(node.property, node.computed, names)];
      return (lookup) => fieldOf(object(lookup), key(lookup));
    }
    case 'ConditionalExpression': {
      const [test, yes, no] = [part(node.test), part(node.consequent), part(node.alternate)];
      return (lookup) => (test(lookup) ? yes(lookup) : no(lookup));
    }
    case 'UnaryExpression': {
      const value = part(node.argument);
      if (node.operator === '!') return (lookup) => !value(lookup);
      if (node.operator === '-') return binary('-', () => 0, value);
      throw new Error(`"${node.operator}" before a value is not supported`);
    }
    case 'LogicalExpression':
    case 'BinaryExpression':
      return binary(node.operator, part(node.left), part(node.right));
    case 'CallExpression':
      return call(node, names);
  }
  throw new Error(node.type === 'AssignmentExpression' ? 'compare with ==, not =' : `${node.type} is not supported`);
}

function keyOf(key: AnyNode, computed: boolean, names: Set<string>): Evaluate {
  return !computed && key.type === 'Identifier' ? (): string => key.name : compile(key, names);
}

function binary(operator: string, left: Evaluate, right: Evaluate): Evaluate {
  switch (operator) {
    case '&&':
      return (lookup) => left(lookup) && right(lookup);
    case '||':
      return (lookup) => left(lookup) || right(lookup);
    case '??':
      return (lookup) => left(lookup) ?? right(lookup);
    case '==':
    case '===':
      return (lookup) => isDeepStrictEqual(left(lookup), right(lookup));
    case '!=':
    case '!==':
      return (lookup) => !isDeepStrictEqual(left(lookup), right(lookup));
  }
  const apply = ARITHMETIC.get(operator);
  if (!apply) throw new Error(`the operator "${operator}" is not supported`);
  return (lookup) => apply(left(lookup), right(lookup));
}

function call({ callee, arguments: given }: Extract<Syntax, { type: 'CallExpression' }>, names: Set<string>): Evaluate {
  const argsOf = (name: string): Evaluate[] =>
    given.map((arg, at) => {
      if (arg.type !== 'ArrowFunctionExpression') return compile(arg, names);
      if (CALLBACK_AT.get(name) === at) return arrow(arg, names);
      throw new Error(`"${name}" takes no function there`);
    });
  if (callee.type === 'Identifier') {
    const apply = FUNCTIONS.get(callee.name);
    if (!apply)
      throw new Error(`there is no function "${callee.name}". ${didYouMean(callee.name, [...FUNCTIONS.keys()])}`);
    const args = argsOf(callee.name);
    return (lookup) => apply(...args.map((arg) => arg(lookup)));
  }

  if (callee.type !== 'MemberExpression' || callee.computed || callee.property.type !== 'Identifier') {
    throw new Error('only functions and methods can be called, by name');
  }
  const { name } = callee.property;
  if (!METHODS.includes(name)) throw new Error(`there is no method "${name}". ${didYouMean(name, METHODS)}`);
  const object = compile(callee.object, names);
  const args = argsOf(name);
  return (lookup) => methodOf(object(lookup), name)(...args.map((arg) => arg(lookup)));
}

/** A function can only be an argument, and cannot be called by name, so no expression can run for ever. */
function arrow({ params, body }: Extract<Syntax, { type: 'ArrowFunctionExpression' }>, names: Set<string>): Evaluate {
  const own = params.map((param) => (param.type === 'Identifier' ? param.name : ''));
  const read = new Set<string>();
  const result = compile(body, read);
  for (const name of read) if (!own.includes(name)) names.add(name);
  return (outer) =>
    (...values: Json[]): Json =>
      result((name) => (own.includes(name) ? (values[own.indexOf(name)] ?? null) : outer(name))) as Json;
}

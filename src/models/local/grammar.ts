import { isJsonObject, type Json, type JsonObject } from '../../base/json.js';
import type { ToolCall } from '../../journal/message.js';
import type { ToolSpec } from '../model.js';

/** A grammar for any text that does not begin like a call. */
export const PROSE_GRAMMAR = String.raw`root ::= [^<{[ \n] .*`;

const JSON_RULES = String.raw`
value ::= object | array | string | number | boolean | null
object ::= "{" ws (string ":" ws value ("," ws string ":" ws value)*)? ws "}"
array ::= "[" ws (value ("," ws value)*)? ws "]"
string ::= "\"" ([^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,15})
number ::= integer ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,3})?
boolean ::= "true" | "false"
null ::= "null"
ws ::= | " " | "\n" [ \t]{0,20}
`;

const NAMED_TYPES = ['string', 'integer', 'number', 'boolean', 'null'];

/**
 * A GBNF grammar for one call to any of the tools, or else for an answer that fits `answer`. It holds a model to the
 * names, types, required keys and choices of a schema. Bounds and patterns are left to the gate, which checks all.
 */
export function replyGrammar(callTag: string, tools: readonly ToolSpec[], answer?: JsonObject): string {
  const rules: string[] = [];
  const calls = tools.map(({ name, parameters }) => {
    const start = literal(`{"name": ${JSON.stringify(name)}, "arguments": `);
    return `${start} ${new SchemaRules(parameters, rules).root} ws "}"`;
  });
  const replies = [];
  // Some models were taught to put their calls in a list.
  if (calls.length > 0) replies.push(`${literal(callTag)} ws ("[" ws)? ${either(calls)}`);
  if (answer) replies.push(new SchemaRules(answer, rules).root);
  return `root ::= ${either(replies)}\n${rules.join('\n')}${JSON_RULES}`;
}

/** Reads a call that was written under `replyGrammar`. It may have been cut off anywhere. */
export function parseCall(text: string): Omit<ToolCall, 'id'> | undefined {
  const [, name, rest] = /\{"name": ("(?:[^"\\]|\\.)*"), "arguments": (.*)/s.exec(text) ?? [];
  if (name === undefined || rest === undefined) return undefined;
  return { name: JSON.parse(name), arguments: rest.replace(/\}$/, '').trimEnd() };
}

/** Translates one schema, adding to `rules` whatever needs a name. */
class SchemaRules {
  readonly root: string;
  readonly #schema: JsonObject;
  readonly #rules: string[];
  readonly #references = new Map<string, string>();

  constructor(schema: JsonObject, rules: string[]) {
    this.#schema = schema;
    this.#rules = rules;
    this.root = this.#value(schema);
  }

  #value(schema: Json | undefined): string {
    if (!isJsonObject(schema)) return 'value';
    if (typeof schema.$ref === 'string') return this.#reference(schema.$ref);

    const choices = schema.const === undefined ? listOf(schema.enum) : [schema.const];
    if (choices.length > 0) return either(choices.map((choice) => literal(JSON.stringify(choice))));

    const variants = schema.properties ? [] : listOf(schema.anyOf ?? schema.oneOf);
    if (variants.length > 0) return either(variants.map((variant) => this.#value(variant)));

    const types = listOf(schema.type ?? (schema.properties ? 'object' : undefined));
    return types.length > 0 ? either(types.map((type) => this.#typed(String(type), schema))) : 'value';
  }

  #typed(type: string, schema: JsonObject): string {
    if (type === 'object') return this.#object(schema);
    if (type !== 'array') return NAMED_TYPES.includes(type) ? type : 'value';
    const item = this.#define(() => (schema.prefixItems ? 'value' : this.#value(schema.items)));
    return `"[" ws (${item} ("," ws ${item})*)? ws "]"`;
  }

  /** The required keys in their order, then any of the others in theirs. */
  #object(schema: JsonObject): string {
    const { properties } = schema;
    if (!isJsonObject(properties)) return 'object';
    const pair = (key: string): string =>
      this.#define(() => `${literal(JSON.stringify(key))} ":" ws ${this.#value(properties[key])}`);
    const requiredKeys = listOf(schema.required).map(String);
    const required = requiredKeys.map(pair);
    const optional = Object.keys(properties)
      .filter((key) => !requiredKeys.includes(key))
      .map(pair);

    const rest = (from: number): string[] => optional.slice(from).map((name) => `("," ws ${name})?`);
    if (required.length > 0) return `"{" ws ${required.join(' "," ws ')} ${rest(0).join(' ')} ws "}"`;
    const starts = optional.map((name, index) => [name, ...rest(index + 1), 'ws'].join(' '));
    return `"{" ws ${either([...starts, '""'])} "}"`;
  }

  #reference(pointer: string): string {
    const known = this.#references.get(pointer);
    if (known) return known;
    return this.#define((name) => {
      this.#references.set(pointer, name);
      let target: Json | undefined = pointer.startsWith('#') ? this.#schema : undefined;
      for (const key of pointer.split('/').slice(1)) target = isJsonObject(target) ? target[key] : undefined;
      return this.#value(target);
    });
  }

  /** The name is reserved before the body is made, so that a schema can refer to itself. */
  #define(body: (name: string) => string): string {
    const index = this.#rules.push('') - 1;
    const name = `rule${index}`;
    this.#rules[index] = `${name} ::= ${body(name)}`;
    return name;
  }
}

function listOf(value: Json | undefined): Json[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

function either(alternatives: string[]): string {
  return `(${alternatives.join(' | ')})`;
}

function literal(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

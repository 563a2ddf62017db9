import { z } from 'zod';
import type { Steps } from '../../project.js';
import { fieldOf, filled } from '../../spelling.js';
import { compared, comparison } from '../conditions.js';
import { bindings, constantOf, emptyOf, flag, selector, word } from '../export.js';
import { attributeOf } from '../files.js';
import type { Converted, Scope } from '../scope.js';

/** Gives the workflow's outputs, by name. */
export function end(scope: Scope): Converted {
  return scope.one({ kind: 'end', output: scope.bind(bindings.parse(scope.data.outputs)) });
}

/** A chatflow's reply is all its answers, in the order in which they ran. A list is shown as bullets. */
export function answer(scope: Scope): Converted {
  const { name, flow, data } = scope;
  if (!flow.reply) throw new Error('Only a chatflow has answers.');
  const value = scope.text(word.default('').parse(data.answer), (expression, _, reference) =>
    flow.lists.has(reference) ? `${expression}.map(entry => "- " + entry).join("\\n")` : expression,
  );
  return scope.one({ kind: 'value', value, set: { [flow.reply]: filled(`${flow.reply} + ${name}`) } }, () => name);
}

const candidates = z.array(selector).default([]);

const aggregatorSchema = z.object({
  variables: candidates,
  advanced_settings: z
    .object({ group_enabled: flag, groups: z.array(z.object({ group_name: word, variables: candidates })).default([]) })
    .prefault({}),
});

/** Gives the first of some values that is there. */
export function aggregator(scope: Scope): Converted {
  const { variables, advanced_settings: settings } = aggregatorSchema.parse(scope.data);
  const first = (among: string[][]): object => ({
    output: filled(among.map((each) => scope.read(each)).join(' ?? ') || 'null'),
  });
  const groups = settings.group_enabled ? settings.groups.map((each) => [each.group_name, first(each.variables)]) : [];
  return scope.one({ kind: 'value', value: settings.group_enabled ? Object.fromEntries(groups) : first(variables) });
}

const change = z.object({
  variable_selector: selector,
  operation: z.string(),
  input_type: z.string().default('variable'),
  value: z.unknown().optional(),
});

const UNARY = ['clear', 'remove-first', 'remove-last'];

/** Each change sees those before it, so one that depends on another takes a step of its own. */
export function assigner(scope: Scope): Converted {
  const { assigned_variable_selector: variable_selector, write_mode: operation, input_variable_selector } = scope.data;
  const items = scope.data.items ?? [{ variable_selector, operation, value: input_variable_selector }];
  let set: Record<string, string> = {};
  const steps: Steps = { [scope.name]: { kind: 'value', set } };
  for (const item of z.array(change).parse(items)) {
    const variable = scope.flow.assignable.get(item.variable_selector.join('.'));
    if (!variable) throw new Error(`It assigns to "${item.variable_selector.join('.')}", which is not declared.`);
    const isRead = item.input_type === 'variable' && Array.isArray(item.value) && !UNARY.includes(item.operation);
    const source = isRead ? scope.read(selector.parse(item.value)) : undefined;
    const result = changed(variable, item, source);
    // The node's first version has no `items`, and assigns a null like any value. The second leaves the variable be.
    const expression = source && scope.data.items ? `${source} == null ? ${variable.name} : ${result}` : result;
    if (Object.keys(set).some((name) => name === variable.name || expression.includes(name))) {
      set = {};
      steps[scope.extra('then')] = { kind: 'value', set };
    }
    set[variable.name] = filled(expression);
  }
  return { steps };
}

/** The expression for a variable's new value. Without a `source` to read, the change has a constant. */
function changed(
  { name, type }: { name: string; type: string },
  item: z.output<typeof change>,
  source?: string,
): string {
  const given = (): string =>
    source ??
    JSON.stringify(constantOf(item.value, item.operation === 'append' ? type.slice('array['.length, -1) : type));
  switch (item.operation) {
    case 'over-write':
    case 'set':
      return given();
    case 'clear':
      return JSON.stringify(emptyOf(type));
    case 'append':
      return `${name} + [${given()}]`;
    case 'extend':
      return `${name} + ${given()}`;
    case 'remove-first':
      return `${name}.slice(1)`;
    case 'remove-last':
      return `${name}.slice(0, -1)`;
    case '+=':
    case '-=':
    case '*=':
    case '/=':
      return `${name} ${item.operation[0]} ${given()}`;
    default:
      throw new Error(`The operation "${item.operation}" is not known.`);
  }
}

const listSchema = z.object({
  variable: selector,
  var_type: z.string().default(''),
  filter_by: z.object({ enabled: flag, conditions: z.array(comparison).default([]) }).prefault({}),
  extract_by: z.object({ enabled: flag, serial: word.default('1') }).prefault({}),
  order_by: z.object({ enabled: flag, key: z.string().optional(), value: z.string().optional() }).prefault({}),
  limit: z.object({ enabled: flag, size: z.int().default(-1) }).prefault({}),
});

/** Filters, takes one item, sorts and cuts, in that order. */
export function listOperator(scope: Scope): Converted {
  const { variable, var_type: type, filter_by, extract_by, order_by, limit } = listSchema.parse(scope.data);
  const partOf = (item: string, key?: string): string => (type.includes('file') ? attributeOf(item, key) : item);
  let list = `(${scope.read(variable)} ?? [])`;
  for (const test of filter_by.enabled ? filter_by.conditions : []) {
    list = `${list}.filter(item => ${compared(scope, partOf('item', test.key), test, type)})`;
  }
  if (extract_by.enabled) {
    list = `${list}.filter((item, at) => at + 1 == number(${scope.textExpression(extract_by.serial)}))`;
  }
  if (order_by.enabled) {
    const by = `item => ${type.includes('boolean') ? 'text(item)' : partOf('item', order_by.key)}`;
    // Items that rank alike keep their order either way.
    list = order_by.value === 'desc' ? `reverse(sort(reverse(${list}), ${by}))` : `sort(${list}, ${by})`;
  }
  if (limit.enabled) list = `${list}.slice(0, ${limit.size})`;

  scope.gives('result', 'array');
  return scope.one({ kind: 'value', value: filled(list) }, (field, ...rest) => {
    if (field === 'result') return scope.name;
    const item = `${scope.name}.at(${field === 'first_record' ? 0 : -1})`;
    return type.includes('file') ? attributeOf(item, rest[0]) : fieldOf(item, ...rest);
  });
}

import { z } from 'zod';
import { selector } from './export.js';
import { attributeOf } from './files.js';
import type { Scope } from './scope.js';

/** A comparison of some value, or of a file's attribute, with a given one. */
export const comparison = z.object({
  comparison_operator: z.string(),
  key: z.string().optional(),
  value: z.json().default(''),
});

const joiner = z.enum(['and', 'or']).default('and');

const condition = comparison.extend({
  variable_selector: selector,
  varType: z.string().optional(),
  sub_variable_condition: z
    .object({ logical_operator: joiner, conditions: z.array(comparison).default([]) })
    .optional(),
});

/** Conditions that are all joined by one operator. */
export const conditionGroup = z.object({ logical_operator: joiner, conditions: z.array(condition).default([]) });

const NUMERIC = new Map(Object.entries({ '=': '==', '≠': '!=', '>': '>', '<': '<', '≥': '>=', '≤': '<=' }));

/** The expression for a group of conditions. */
export function holds(scope: Scope, { logical_operator, conditions }: z.output<typeof conditionGroup>): string {
  const tests = conditions.map((each) => {
    const value = scope.read(each.variable_selector);
    const { sub_variable_condition: inner } = each;
    if (!inner?.conditions.length) return compared(scope, value, each, each.varType);
    const ofFiles = inner.conditions.map((test) => {
      const quantifier = test.comparison_operator.includes('not') ? 'every' : 'some';
      return `(${value} ?? []).${quantifier}(file => ${compared(scope, attributeOf('file', test.key), dotted(test))})`;
    });
    return `(${joined(ofFiles, inner.logical_operator)})`;
  });
  return joined(tests, logical_operator);
}

/** The expression for one comparison. As in Dify, a missing value is neither equal nor unequal to anything. */
export function compared(scope: Scope, value: string, test: z.output<typeof comparison>, type = ''): string {
  const operator = test.comparison_operator;
  const numeric = NUMERIC.get(operator);
  const other = operandOf(scope, test, numeric ? 'number' : type);
  if (numeric) return `(${value} != null && number(${value}) ${numeric} ${other})`;
  switch (operator) {
    case 'contains':
      return `${value}.includes(${other})`;
    case 'not contains':
      return `!${value}.includes(${other})`;
    case 'start with':
      return `${value}.startsWith(${other})`;
    case 'end with':
      return `${value}.endsWith(${other})`;
    case 'is':
      return `${value} == ${other}`;
    case 'is not':
      return `(${value} != null && ${value} != ${other})`;
    case 'empty':
      return `empty(${value} || null)`;
    case 'not empty':
      return `!empty(${value} || null)`;
    case 'null':
    case 'is null':
    case 'not exists':
      return `${value} == null`;
    case 'not null':
    case 'is not null':
    case 'exists':
      return `${value} != null`;
    case 'in':
      return `${other}.includes(${value})`;
    case 'not in':
      return `!${other}.includes(${value})`;
    case 'all of':
      return `${other}.every(wanted => ${value}.includes(wanted))`;
    default:
      throw new Error(`The comparison "${operator}" is not known.`);
  }
}

/** In a condition, though not in a list's filter, an extension may be written without its dot. */
function dotted(test: z.output<typeof comparison>): z.output<typeof comparison> {
  const { key, value } = test;
  return key === 'extension' && typeof value === 'string' ? { ...test, value: value.replace(/^\.?/, '.') } : test;
}

function operandOf(scope: Scope, { value }: z.output<typeof comparison>, type: string): string {
  if (typeof value !== 'string') return JSON.stringify(value);
  const text = scope.textExpression(value);
  if (type.includes('boolean')) return `["true", "1"].includes(${text}.toLowerCase())`;
  if (!type.includes('number')) return text;
  return /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value) ? value : `number(${text})`;
}

function joined(tests: string[], operator: 'and' | 'or'): string {
  return tests.join(operator === 'and' ? ' && ' : ' || ') || String(operator === 'and');
}

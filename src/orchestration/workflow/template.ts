import { z } from 'zod';
import { messageOf } from '../../base/error.js';
import { isJsonObject, type Json } from '../../base/json.js';
import { plainText } from '../message.js';
import { Formula, type Lookup, parseExpression, readExpression } from './expression.js';

const json = z.json() as z.ZodType<Json, Json>;

/** A key that holds an expression. YAML may have read a simple one as a number, a boolean or a list. */
export const expression = json.transform((value, context) =>
  reporting(context, [], () => (typeof value === 'string' ? parseExpression(value) : compile(value, context, []))),
);

/** A key that holds any JSON, in whose texts each `{{ expression }}` is filled in. */
export const template = json.transform((value, context) => compile(value, context, []));

function compile(value: Json, context: z.RefinementCtx, path: PropertyKey[]): Formula {
  if (typeof value === 'string') return reporting(context, path, () => parseText(value));
  if (typeof value !== 'object' || value === null) return constant(value);

  const entries = Object.entries(value);
  if (entries.length === 1 && /^\{.*\}$/s.test(entries[0]?.[0] ?? '') && entries[0]?.[1] === null) {
    context.addIssue({ code: 'custom', path, message: 'put quotes round a value that starts with {{' });
  }
  const parts = entries.map(([key, part]) => compile(part ?? null, context, [...path, key]));
  return combined(JSON.stringify(value), parts, (values) =>
    isJsonObject(value) ? Object.fromEntries(entries.map(([key], at) => [key, values[at]])) : values,
  );
}

/** A text that is one expression and nothing else keeps that value's type. */
function parseText(text: string): Formula {
  const parts: Formula[] = [];
  const closer = /\s*\}\}/y;
  let at = 0;
  for (let open = text.indexOf('{{'); open >= 0; open = text.indexOf('{{', at)) {
    const { formula, end } = readExpression(text, open + 2);
    closer.lastIndex = end;
    if (!closer.test(text)) throw new Error(`"{{ ${formula.source}" is not followed by "}}"`);
    if (open > at) parts.push(constant(text.slice(at, open)));
    parts.push(formula);
    at = closer.lastIndex;
  }
  if (at < text.length) parts.push(constant(text.slice(at)));
  return combined(text, parts, (values) =>
    values.length === 1 ? (values[0] as Json) : values.map(plainText).join(''),
  );
}

function constant(value: Json): Formula {
  return new Formula(plainText(value), new Set(), () => value);
}

function combined(source: string, parts: Formula[], join: (values: Json[]) => Json): Formula {
  const names = new Set(parts.flatMap((part) => [...part.names]));
  return new Formula(source, names, (lookup: Lookup) => join(parts.map((part) => part.evaluate(lookup))));
}

function reporting(context: z.RefinementCtx, path: PropertyKey[], parse: () => Formula): Formula {
  try {
    return parse();
  } catch (error) {
    // The parser's own line and column count from the expression, and would be taken for the file's.
    const message = messageOf(error).replace(/^(.*) \(\d+:\d+\)$/, '$1 in an expression');
    context.addIssue({ code: 'custom', path, message });
    return constant(null);
  }
}

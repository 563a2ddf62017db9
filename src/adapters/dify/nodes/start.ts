import { z } from 'zod';
import { fieldOf, filled, identifierOf } from '../../spelling.js';
import { flag, word } from '../export.js';
import { attributeOf } from '../files.js';
import type { Converted, Scope } from '../scope.js';

/** A field of the form that starts an app. */
export const formField = z.object({
  variable: word,
  type: z.string().default('text-input'),
  label: word.optional(),
  required: flag,
  default: z.json().optional(),
  options: z.array(word).default([]),
});

const TEXT = { type: 'string' };
const PATHS = { type: 'array', items: TEXT };

const SCHEMAS = new Map<string, { type: string }>(
  Object.entries({
    'text-input': TEXT,
    paragraph: TEXT,
    select: TEXT,
    file: TEXT,
    'file-list': PATHS,
    number: { type: 'number' },
    checkbox: { type: 'boolean' },
    json_object: { type: 'object' },
  }),
);

/** The JSON Schema of an input. */
export function inputOf(field: z.output<typeof formField>): object {
  const { type, label, variable, required, options } = field;
  const schema = SCHEMAS.get(type);
  if (!schema) throw new Error(`The input ${variable} has the type "${type}", which cannot be converted.`);
  const blank = ['text-input', 'paragraph'].includes(type) ? '' : null;
  const given = field.default === '' ? undefined : field.default;
  const preset = given !== undefined && type === 'number' ? Number(given) : given;
  return {
    ...schema,
    description: label === variable ? undefined : label,
    enum: type === 'select' && options.length > 0 ? options : undefined,
    default: preset ?? (required ? undefined : blank),
  };
}

/** The start node also provides `sys`. A chat's message and files become inputs where there are others. */
export function start(scope: Scope): Converted {
  const { flow, name } = scope;
  const fields = z.array(formField).default([]).parse(scope.data.variables);
  const inputs = Object.fromEntries(fields.map((field) => [identifierOf(field.variable), inputOf(field)]));
  const add = (wanted: string, schema: object): string => {
    const key = Object.hasOwn(inputs, wanted) ? `sys_${wanted}` : wanted;
    inputs[key] = schema;
    return fieldOf(name, key);
  };
  const written = JSON.stringify(flow.graph.nodes);
  const uses = (variable: string): boolean => new RegExp(`sys(\\.|",")${variable}\\b`).test(written);

  const files = uses('files') ? add('files', { ...PATHS, default: [] }) : '[]';
  const query = flow.reply && Object.keys(inputs).length > 0 ? add('query', TEXT) : 'input';
  const turn = uses('dialogue_count') ? flow.declare('dialogue_count', flow.firstTurn - 1) : undefined;
  if (turn) flow.remember.push(turn);
  const system = new Map(
    Object.entries({
      query,
      files,
      dialogue_count: turn,
      user_id: 'task.user',
      conversation_id: '(task.thread ?? task.id)',
      workflow_run_id: 'task.id',
      app_id: '"imported"',
      workflow_id: '"imported"',
    }),
  );
  flow.readers.set('sys', (variable) => system.get(variable));

  const step = { kind: 'start', inputs, set: turn && { [turn]: filled(`${turn} + 1`) } };
  return scope.one(step, (key, ...rest) => {
    if (key.startsWith('sys.')) return system.get(key.slice('sys.'.length)) ?? 'null';
    const value = fieldOf(name, identifierOf(key));
    const isFile = fields.some(({ variable, type }) => variable === key && type === 'file');
    return isFile ? attributeOf(value, rest[0]) : fieldOf(value, ...rest);
  });
}

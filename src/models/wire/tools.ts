import { createHash } from 'node:crypto';
import { warnOnce } from '../../base/warn.js';
import type { ToolSpec } from '../model.js';
import type { Settings } from '../settings.js';
import { portableSchema } from './tool-schema.js';

const PORTABLE_NAME = /^[A-Za-z]\w{0,62}$/;

/** A tool's name in a form that every provider takes. The same name always gives the same alias. */
export function aliasOf(name: string): string {
  if (PORTABLE_NAME.test(name)) return name;
  const kept = name.replace(/\W+/g, '_').replace(/^[\d_]+/, '') || 'tool';
  return `${kept.slice(0, 54)}_${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}

/** The declared name behind a name that a model called. One that matches no tool is left for the gate to refuse. */
export function declaredName(called: string, tools: readonly ToolSpec[]): string {
  if (!/_[\da-f]{8}$/.test(called)) return called;
  return tools.find(({ name }) => aliasOf(name) === called)?.name ?? called;
}

/** Copies of the tools that a provider will accept. One that would fail the whole request is set aside and named. */
export function adaptTools(tools: readonly ToolSpec[], { narrowSchemas = false }: Settings): ToolSpec[] {
  return tools.flatMap(({ name, description, parameters }) => {
    const { schema, fault } = portableSchema(parameters, narrowSchemas);
    if (fault) {
      warnOnce('tool_set_aside', `The tool "${name}" is not offered to models: its input schema ${fault}.`);
      return [];
    }
    const alias = aliasOf(name);
    // Instructions speak of the tool by its declared name, so the model has to see that too.
    return { name: alias, description: alias === name ? description : `${name}: ${description}`, parameters: schema };
  });
}

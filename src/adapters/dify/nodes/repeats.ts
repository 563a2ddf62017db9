import { z } from 'zod';
import type { Steps } from '../../project.js';
import { fieldOf, filled, literal } from '../../spelling.js';
import { conditionGroup, holds } from '../conditions.js';
import { constantOf, flag, selector, word } from '../export.js';
import { type Converted, Scope } from '../scope.js';

const iterationSchema = z.object({
  iterator_selector: selector,
  output_selector: selector,
  is_parallel: flag,
  parallel_nums: z.int().positive().default(10),
  error_handle_mode: z.string().default('terminated'),
  flatten_output: z.boolean().default(true),
});

/** The node's own step does the rounds, and a later one gathers their outputs. */
export function iteration(scope: Scope): Converted {
  const { flow, node, name } = scope;
  const data = iterationSchema.parse(scope.data);
  const item = scope.extra('item');
  flow.readers.set(node.id, (field, ...rest) => (field === 'index' ? 'index' : fieldOf(item, ...rest)));
  const keepGoing = data.error_handle_mode !== 'terminated' || undefined;
  const step = {
    kind: 'each',
    in: `${scope.read(data.iterator_selector)} ?? []`,
    as: item,
    parallel: data.is_parallel ? data.parallel_nums : undefined,
    keepGoing,
    nodes: flow.body(scope, (after) => filled(after.read(data.output_selector))),
  };
  const succeeded = 'round.error.hint == null';
  const handled = data.error_handle_mode.startsWith('remove')
    ? `${name}.filter(round => ${succeeded})`
    : `${name}.map(round => ${succeeded} ? round : null)`;
  const outputs = keepGoing ? handled : name;
  const results = scope.extra('results');
  const value = filled(data.flatten_output ? flattened(outputs) : outputs);
  scope.gives('output', 'array');
  return { steps: { [name]: step, [results]: { kind: 'value', value } }, read: () => results };
}

/** Outputs are joined only if there is a list among them, and nothing else but nulls, which are then dropped. */
function flattened(outputs: string): string {
  const areLists = 'all.some(out => out != null) && all.every(out => out == null || out == [out].flat())';
  return `[${outputs}].flatMap(all => ${areLists} ? all.flatMap(out => out ?? []) : all)`;
}

const loopSchema = z.object({
  loop_count: z.int().positive(),
  logical_operator: conditionGroup.shape.logical_operator,
  break_conditions: conditionGroup.shape.conditions,
  loop_variables: z
    .array(z.object({ label: word, var_type: z.string(), value_type: z.string(), value: z.unknown().optional() }))
    .default([]),
});

/** The node's own step sets the loop's variables, and a later one does the rounds. */
export function loop(scope: Scope): Converted {
  const { flow, node } = scope;
  const {
    loop_count: max,
    logical_operator,
    break_conditions: conditions,
    loop_variables,
  } = loopSchema.parse(scope.data);
  const set: Record<string, unknown> = {};
  for (const { label, var_type: type, value_type, value } of loop_variables) {
    // Null until the loop runs, so that an aggregator can tell that it was passed over.
    const name = flow.declare(label, null);
    scope.gives(label, type);
    flow.assignable.set(`${node.id}.${label}`, { name, type });
    set[name] =
      value_type === 'variable' ? filled(scope.read(selector.parse(value))) : literal(constantOf(value, type));
  }
  const read = (label: string, ...rest: string[]): string =>
    fieldOf(flow.assignable.get(`${node.id}.${label}`)?.name ?? 'null', ...rest);
  flow.readers.set(node.id, read);

  const done = (within: Scope): string =>
    conditions.length > 0 ? holds(within, { logical_operator, conditions }) : 'false';
  const nodes = flow.body(scope, (after) => ({ done: filled(done(after)) }));
  const rounds = { kind: 'loop', max, until: `last.done || last.exit || index == ${max - 1}`, nodes };
  const steps: Steps = { [scope.name]: { kind: 'value', set } };
  const name = scope.extra('rounds');
  const before = new Scope(flow, node, new Set([...scope.visible, node.id]));
  const isKnown = ({ variable_selector: [source = ''] }: { variable_selector: string[] }): boolean =>
    before.knows(source);
  // Dify also looks before the first round, if it can.
  if (conditions.length > 0 && conditions.every(isKnown)) {
    steps[scope.extra('check')] = {
      kind: 'decision',
      cases: [{ if: done(before), next: flow.onward(node) }],
      else: name,
    };
  }
  return { steps: { ...steps, [name]: rounds }, read };
}

/** Leaves the loop at the end of this round. */
export function loopEnd(scope: Scope): Converted {
  return scope.one({ kind: 'end', output: { exit: true } });
}

/** Where a round begins. */
export function bodyStart(scope: Scope): Converted {
  return scope.one({ kind: 'start' });
}

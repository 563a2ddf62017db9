import { z } from 'zod';
import { filled } from '../../spelling.js';
import { conditionGroup, holds } from '../conditions.js';
import { selector, word } from '../export.js';
import { model, samplingOf } from '../model.js';
import type { Converted, Scope } from '../scope.js';

const ifCases = z.array(conditionGroup.extend({ case_id: z.coerce.string().default('true') }));

/** An older node has one group of conditions in place of `cases`. */
export function ifElse(scope: Scope): Converted {
  const cases = ifCases
    .parse(scope.data.cases ?? [scope.data])
    .map((each) => ({ if: holds(scope, each), next: nextOf(scope, each.case_id) }));
  return scope.one({ kind: 'decision', cases, else: nextOf(scope, 'false') }, () => `(${scope.name} != null)`);
}

const classifierSchema = z.object({
  model,
  query_variable_selector: selector,
  instruction: word.default(''),
  classes: z.array(z.object({ id: word, name: word.default('') })).min(1),
});

/** A decision that the model makes among the classes. */
export function classifier(scope: Scope): Converted {
  const data = classifierSchema.parse(scope.data);
  samplingOf(scope.flow, scope.name, data.model);
  if (scope.data.memory) scope.note('It judges the message alone, without the earlier conversation.');
  const asked = `Which category fits this text?\n\n${filled(scope.read(data.query_variable_selector))}`;
  const question = [scope.text(data.instruction), asked].filter(Boolean).join('\n\n');
  const cases = data.classes.map(({ id, name }) => ({ when: scope.text(name), next: nextOf(scope, id) }));
  return scope.one({ kind: 'decision', question, cases }, (field) => {
    const labels = data.classes.map(({ id, name }) => scope.textExpression(field === 'class_id' ? id : name));
    return `[${labels.join(', ')}][${scope.name}]`;
  });
}

function nextOf({ flow, node }: Scope, wanted: string): string | string[] {
  return flow.next(node, (handle) => handle === wanted);
}

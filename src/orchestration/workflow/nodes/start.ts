import { z } from 'zod';
import { ReachError } from '../../../base/error.js';
import { isJsonObject, type Json, type JsonObject, parseJson } from '../../../base/json.js';
import { checkerOf } from '../../../gate/schema.js';
import { defineKind, name, onward } from '../node.js';

const schema = z.strictObject({
  kind: z.literal('start'),
  /** The JSON Schema of each input. One without a `default` is required. */
  inputs: z.record(name, z.record(z.string(), z.json())).prefault({}).transform(objectSchema),
  ...onward,
});

type Inputs = { type: 'object'; properties: Record<string, JsonObject>; required: string[] };

/** Where a workflow begins. Its value is its inputs. */
export const start = defineKind(schema, {
  async run({ inputs }, { run, team }) {
    const names = Object.keys(inputs.properties);
    if (names.length === 0) return { value: {} };

    const context = isJsonObject(run.task.context) ? run.task.context : {};
    const offered = { ...context, ...fromText(team.input, inputs, context) };
    const given = Object.fromEntries(
      names.flatMap((key) => ((offered[key] ?? null) === null ? [] : [[key, offered[key]]])),
    );
    const checker = checkerOf(inputs, `the inputs of "${team.name}"`);
    const { problems } = await run.within(() => checker.check(given));
    if (problems === undefined) {
      return {
        value: Object.fromEntries(names.map((key) => [key, given[key] ?? inputs.properties[key]?.default ?? null])),
      };
    }
    throw new ReachError({
      code: 'invalid_input',
      message: `The inputs do not fit the workflow: ${problems}.`,
      hint: `Give the task a JSON object with ${names.map((key) => `"${key}"`).join(', ')} as its input.`,
    });
  },
});

/** The task's text is an object of inputs, or else the value of the one input that has none yet. */
function fromText(text: string, { properties, required }: Inputs, context: JsonObject): JsonObject {
  const parsed = parseJson(text);
  if (isJsonObject(parsed) && Object.keys(properties).some((key) => key in parsed)) return parsed;

  const [only, ...others] = required.filter((key) => context[key] === undefined);
  if (only === undefined || others.length > 0) return {};
  const value: Json = (properties[only]?.type ?? 'string') === 'string' ? text : (parsed ?? text);
  return { [only]: value };
}

function objectSchema(properties: Inputs['properties']): Inputs {
  const required = Object.keys(properties).filter((key) => properties[key]?.default === undefined);
  return { type: 'object', properties, required };
}

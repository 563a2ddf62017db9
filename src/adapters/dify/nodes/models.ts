import { z } from 'zod';
import type { Steps } from '../../project.js';
import { withoutNulls } from '../../source-file.js';
import { fieldOf, filled } from '../../spelling.js';
import { suppliedTool } from '../../tool-names.js';
import { bindings, emptyOf, flag, selector, word } from '../export.js';
import { model, samplingOf } from '../model.js';
import type { Converted, Scope } from '../scope.js';
import { grantTools, offeredTool, TIME } from '../tools.js';
import { jinja } from './code.js';
import { suppliedOutput } from './tools.js';

const message = z.object({
  role: z.string().default('user'),
  text: word.default(''),
  edition_type: z.string().optional(),
  jinja2_text: word.default(''),
});

const shared = z.object({
  model,
  memory: z.object({ query_prompt_template: z.string().default('') }).optional(),
  vision: z.object({ enabled: flag, configs: z.object({ variable_selector: selector }).optional() }).prefault({}),
});

const llmSchema = shared.extend({
  prompt_template: z.union([z.array(message), message.transform((only) => [only])]),
  prompt_config: z.object({ jinja2_variables: bindings }).prefault({}),
  context: z.object({ enabled: flag, variable_selector: selector }).prefault({}),
  structured_output_enabled: flag,
  structured_output: z.object({ schema: z.record(z.string(), z.json()).optional() }).prefault({}),
});

type Message = { role: string; text: string };

/** A subtask with no tools, after a step for each message that needs Jinja2. */
export function llm(scope: Scope): Converted {
  const data = llmSchema.parse(scope.data);
  if (data.context.enabled) scope.context = contextOf(scope, data.context.variable_selector);
  const steps: Steps = {};
  const claim = (suffix: string): string => (Object.keys(steps).length === 0 ? scope.name : scope.extra(suffix));

  const messages = data.prompt_template.map(({ role, text, edition_type, jinja2_text }): Message => {
    if (edition_type !== 'jinja2') return { role, text: scope.text(text) };
    const step = jinja(scope, jinja2_text, data.prompt_config.jinja2_variables);
    if (step.kind === 'value') return { role, text: step.value as string };
    const prompt = claim('prompt');
    steps[prompt] = step;
    return { role, text: filled(prompt) };
  });
  if (data.memory)
    messages.push({ role: 'user', text: scope.text(data.memory.query_prompt_template || '{{#sys.query#}}') });

  const name = claim('reply');
  const output = data.structured_output_enabled ? data.structured_output.schema : undefined;
  const stream = (!output && isWholeAnswer(scope)) || undefined;
  steps[name] = { kind: 'subtask', ...promptOf(messages), output, ...settingsOf(scope, data), stream };
  const read = (field: string, ...rest: string[]): string => {
    if (field === 'structured_output') return fieldOf(name, ...rest);
    if (field === 'text') return output ? `(${name} && json(${name}))` : name;
    scope.note(`Its ${field} is read, and is null here.`);
    return 'null';
  };
  return { steps, read };
}

/** Passages are given by their text. */
function contextOf(scope: Scope, source: string[]): string {
  const value = scope.read(source);
  return `[${value}].flat().map(part => part.content ?? part).join("\\n")`;
}

/** A subtask has instructions and one message, so sample turns are written out in that. */
function promptOf(messages: Message[]): { instructions?: string; input: string } {
  const stated = messages.filter(({ text }) => text.trim() !== '');
  const system = stated.filter(({ role }) => role === 'system');
  const turns = stated.filter(({ role }) => role !== 'system');
  const hasSamples = turns.some(({ role }) => role === 'assistant');
  const instructions = system.map(({ text }) => text).join('\n\n');
  const input = turns.map(({ role, text }) => (hasSamples ? `${role}: ${text}` : text)).join('\n\n');
  return input ? { instructions: instructions || undefined, input } : { input: instructions };
}

/** Text is streamed only where the reply is certain to be just that text. */
function isWholeAnswer({ flow, node }: Scope): boolean {
  const [only, ...others] = flow.graph.nodes.filter(({ data }) => data.type === 'answer');
  if (!only || others.length > 0 || !flow.after(node).includes(only) || node.parentId) return false;
  return String(only.data.answer).trim() === `{{#${node.id}.text#}}`;
}

function settingsOf(scope: Scope, data: z.output<typeof shared>): object {
  const source = data.vision.configs?.variable_selector.join('.') || 'sys.files';
  if (data.vision.enabled && source !== 'sys.files')
    scope.note("It sees all the task's images, not those of a variable.");
  return {
    ...samplingOf(scope.flow, scope.name, data.model),
    history: data.memory && true,
    images: data.vision.enabled || undefined,
  };
}

const parameter = z.object({
  name: word,
  type: z.string(),
  description: word.optional(),
  required: flag,
  options: z.array(word).default([]),
});

const extractorSchema = shared.extend({
  query: selector,
  instruction: word.default(''),
  parameters: z.array(parameter),
});

const EXTRACT = 'Extract the values that the schema asks for from the message. Leave out any that it does not give.';

/** As in Dify, a value that is not found is empty, and `__is_success` says whether the required ones were. */
export function extractor(scope: Scope): Converted {
  const { name } = scope;
  const data = extractorSchema.parse(scope.data);
  const parameters = data.parameters.map((each) => ({
    ...each,
    type: each.type.replace(/^bool$/, 'boolean').replace('select', 'string'),
  }));
  for (const each of parameters) scope.gives(each.name, each.type);
  const step = {
    kind: 'subtask',
    instructions: `${EXTRACT}\n\n${scope.text(data.instruction)}`.trim(),
    input: filled(scope.read(data.query)),
    output: { type: 'object', properties: Object.fromEntries(parameters.map((each) => [each.name, schemaOf(each)])) },
    ...settingsOf(scope, data),
  };
  const required = parameters.filter((each) => each.required).map((each) => fieldOf(name, each.name));
  const found = `![${required.join(', ')}].includes(null)`;
  return scope.one(step, (field, ...rest) => {
    if (field === '__is_success') return `(${name} && (${found} ? 1 : 0))`;
    if (field === '__reason') return `(${name} && (${found} ? null : "A required value was not found."))`;
    const type = parameters.find((each) => each.name === field)?.type ?? 'object';
    return fieldOf(`(${name} && (${fieldOf(name, field)} ?? ${JSON.stringify(emptyOf(type))}))`, ...rest);
  });
}

function schemaOf({ type, description, options }: z.output<typeof parameter>): object {
  const item = /^array\[(\w+)\]$/.exec(type)?.[1];
  if (item) return { type: 'array', items: { type: item }, description };
  return { type, description, enum: type === 'string' && options.length > 0 ? options : undefined };
}

const agentSchema = z.object({
  agent_strategy_name: z.string(),
  agent_strategy_provider_name: z.string().default(''),
  agent_parameters: z.record(z.string(), z.looseObject({ value: z.unknown().optional() })),
});

/** The usual strategies are our own loop. Any other is a plugin's code, which a tool has to stand in for. */
export function agent(scope: Scope): Converted {
  const { flow, name } = scope;
  const {
    agent_strategy_name: strategy,
    agent_strategy_provider_name: plugin,
    agent_parameters,
  } = agentSchema.parse(scope.data);
  const { model: chosen, tools: offered, ...parameters } = agent_parameters;
  const sampling = samplingOf(flow, name, model.parse(withoutNulls(chosen?.value)));
  const args = Object.fromEntries(Object.entries(parameters).map(([key, given]) => [key, scope.parameter(given)]));
  if (!/function_?calling|react/i.test(strategy)) {
    const tool =
      flow.toolNames[strategy] ?? suppliedTool(flow.report, name, strategy, `the agent strategy of ${plugin}`);
    return scope.one(scope.call(tool, args), suppliedOutput(scope));
  }

  const { tools, tellsTime } = grantTools(
    flow,
    name,
    z.array(offeredTool).default([]).parse(withoutNulls(offered?.value)),
  );
  const { instruction, query: input = '', ...others } = args;
  for (const key of Object.keys(others).filter((each) => others[each])) {
    const hint = 'Add the server under `mcpServers`, and its tools to the `tools` of the agent and of this node.';
    if (key.startsWith('mcp_server')) flow.report.need(name, { kind: 'tool', name: 'an MCP server', hint });
    else scope.note(`Its ${key} is left out. The agent's \`limits\` apply.`);
  }
  const instructions = [instruction, tellsTime && TIME].filter(Boolean).join('\n\n') || undefined;
  const step = {
    kind: 'subtask',
    instructions,
    input,
    tools,
    ...sampling,
    history: scope.data.memory ? true : undefined,
  };
  return scope.one(step, (field) => (field === 'text' ? name : `(${name} && [])`));
}

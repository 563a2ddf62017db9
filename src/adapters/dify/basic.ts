import { z } from 'zod';
import type { AgentOptions } from '../../index.js';
import type { Project } from '../project.js';
import { fieldOf, filled, identifierOf, templateOf } from '../spelling.js';
import type { App } from './app.js';
import { type Export, flag, word } from './export.js';
import { model, samplingOf } from './model.js';
import { formField, inputOf } from './nodes/start.js';
import { grantTools, offeredTool, TIME } from './tools.js';

const VARIABLE = /\{\{([A-Za-z_]\w{0,29}|#(?:context|query|histories)#)\}\}/;

const prompt = z.object({ text: word.default('') });

const schema = z.object({
  model,
  pre_prompt: word.default(''),
  prompt_type: z.string().optional(),
  chat_prompt_config: z.object({ prompt: z.array(prompt).default([]) }).prefault({}),
  completion_prompt_config: z.object({ prompt: prompt.prefault({}) }).prefault({}),
  user_input_form: z.array(z.record(z.string(), formField)).default([]),
  agent_mode: z.object({ enabled: flag, tools: z.array(z.unknown()).default([]) }).prefault({}),
  dataset_configs: z
    .object({
      datasets: z.object({ datasets: z.array(z.object({ dataset: z.object({ id: word }) })).default([]) }).prefault({}),
    })
    .prefault({}),
});

type Basic = Omit<AgentOptions, 'workflow'> & Pick<Project, 'workflow'>;

/** A chat, agent or text generator app. With a form to fill in, it takes a workflow of one subtask. */
export function basicApp(app: App, agent: string, exported: Export): Basic {
  if (!exported.model_config) throw new Error('It has neither a workflow nor a model_config.');
  const config = schema.parse(exported.model_config);
  app.noteFeatures(agent, exported.model_config);
  const datasets = config.dataset_configs.datasets.datasets.map(({ dataset }) => dataset.id);
  if (datasets.length > 0) app.consult(agent, datasets);
  const offered = config.agent_mode.enabled ? z.array(offeredTool).parse(config.agent_mode.tools) : [];
  const { tools, tellsTime } = grantTools(app, agent, offered);
  const sampling = samplingOf(app, agent, config.model);

  const advanced = [...config.chat_prompt_config.prompt, config.completion_prompt_config.prompt];
  const written = config.prompt_type === 'advanced' ? advanced.map(({ text }) => text).join('\n\n') : config.pre_prompt;
  const fields = config.user_input_form.flatMap(Object.entries).map(([type, field]) => ({ ...field, type }));
  if (fields.length === 0 && !tellsTime && !written.includes('{{#')) return { instructions: written, ...sampling };

  const isChat = exported.app.mode !== 'completion';
  const inputs = Object.fromEntries(fields.map((field) => [identifierOf(field.variable), inputOf(field)]));
  const query = isChat && fields.length > 0 ? 'start.query' : 'input';
  const text = templateOf(written, VARIABLE, (name) => {
    if (name.startsWith('#')) return name === '#query#' ? query : '""';
    return Object.hasOwn(inputs, name) ? fieldOf('start', name) : JSON.stringify(`{{${name}}}`);
  });
  const told = [text, ...(tellsTime ? [TIME] : [])].join('\n\n');
  const messages = isChat ? { instructions: told, input: filled(query), history: true } : { input: told };
  const held = datasets.length > 0 ? [...tools, 'search_knowledge'] : tools;
  const nodes = {
    start: {
      kind: 'start',
      inputs: query === 'input' ? inputs : { query: { type: 'string' }, ...inputs },
      next: 'reply',
    },
    reply: { kind: 'subtask', ...messages, tools: held, ...sampling, stream: true, next: 'finish' },
    finish: { kind: 'end', output: filled('reply') },
  };
  return { workflow: { nodes } };
}

import type { JSONObject, LanguageModelV4CallOptions, LanguageModelV4FunctionTool } from '@ai-sdk/provider';
import type { SdkLanguageModel } from '../config.js';
import type { Prompt } from '../model.js';
import type { Effort } from '../presets.js';
import type { Settings } from '../settings.js';
import type { Attempt } from '../wire/attempt.js';
import { wellFormed } from '../wire/history.js';
import { adaptTools } from '../wire/tools.js';
import { sdkPrompt } from './prompt.js';

/** Models from before efforts had names take a budget of thinking tokens. */
const TAKES_BUDGET = /claude-(3|\w+-4(-[015])?(-\d{8})?$)|gemini-2/;
const BUDGETS = { none: 0, minimal: 1024, low: 2048, medium: 8192, high: 24_576 };

/** Specification v3 has no common setting for reasoning, so each package has its own. */
const EFFORT_OPTIONS: Readonly<Record<string, (effort: Effort, model: string) => JSONObject>> = {
  anthropic(effort: Effort, model: string): JSONObject {
    if (effort === 'none') return { thinking: { type: 'disabled' } };
    if (TAKES_BUDGET.test(model)) return { thinking: { type: 'enabled', budgetTokens: BUDGETS[effort] } };
    return { thinking: { type: 'adaptive' }, effort: effort === 'minimal' ? 'low' : effort };
  },
  google(effort: Effort, model: string): JSONObject {
    if (TAKES_BUDGET.test(model)) return { thinkingConfig: { thinkingBudget: BUDGETS[effort] } };
    return { thinkingConfig: { thinkingLevel: effort === 'none' ? 'minimal' : effort } };
  },
};

/** Turns requests into the call options of an AI SDK model. */
export class CallOptions {
  readonly #settings: Settings;
  readonly #tools = new WeakMap<Prompt, LanguageModelV4FunctionTool[]>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Typed as v4. For a v3 model, images and the reasoning effort take v3's form. */
  for(model: SdkLanguageModel, { request, fresh }: Attempt): LanguageModelV4CallOptions {
    const { reasoningEffort, ...sampling } = request.sampling;
    const isV4 = model.specificationVersion === 'v4';
    const [family = ''] = model.provider.split('.');
    const effort =
      reasoningEffort && !isV4 && (EFFORT_OPTIONS[family]?.(reasoningEffort, model.modelId) ?? { reasoningEffort });
    // The journal holds the conversation, so OpenAI is asked to hand reasoning back instead of keeping it.
    const stateless = model.provider.endsWith('.responses') && { store: false };
    const tools = this.#toolsOf(request.prompt, Boolean(stateless));
    return {
      ...sampling,
      ...(isV4 && reasoningEffort && { reasoning: reasoningEffort }),
      prompt: sdkPrompt(request, this.#settings, { fresh, isV4 }),
      tools: tools.length > 0 ? tools : undefined,
      providerOptions: { [family]: { ...stateless, ...effort, ...(this.#settings.options as JSONObject) } },
      // Keep-alives show only as raw chunks.
      includeRawChunks: true,
    };
  }

  /** The Responses API is strict unless told otherwise, which makes a model fill in every optional field. */
  #toolsOf(prompt: Prompt, strictByDefault: boolean): LanguageModelV4FunctionTool[] {
    const tools =
      this.#tools.get(prompt) ??
      adaptTools(prompt.tools, this.#settings).map(({ name, description, parameters }) => {
        const tool = {
          type: 'function',
          name,
          description,
          inputSchema: parameters,
          strict: strictByDefault ? false : undefined,
        };
        return JSON.parse(JSON.stringify(tool, wellFormed));
      });
    this.#tools.set(prompt, tools);
    return tools;
  }
}

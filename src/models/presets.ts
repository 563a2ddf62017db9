import type { JsonObject } from '../base/json.js';
import type { ProviderConfig } from './config.js';
import type { Sampling } from './model.js';

/** How hard a model is asked to think. */
export type Effort = NonNullable<Sampling['reasoningEffort']>;

/** The ways in which endpoints differ, beyond what users can set. */
interface Quirks {
  /** Where the key is looked for, first to last. */
  keyVariables?: string[];
  /** The server is usually run without a key. */
  keyOptional?: boolean;
  /** A variable that replaces `baseUrl`. */
  urlVariable?: string;
  /** Added to a base URL that has no path. */
  basePath?: string;
  /** The header that carries the key, if it is not a bearer token. */
  keyHeader?: string;
  /** Used when no model is configured and this provider's key is in the environment. */
  defaultModel?: string;
  /** The provider's id in the price catalog. */
  catalogId?: string;
  /** Its usage has a `cost` in US dollars. */
  reportsCost?: boolean;
  /** For an API that demands an output cap. */
  defaultOutputTokens?: number;
  /** The request fields for a reasoning effort, if not `reasoning_effort`. */
  effort?: (effort: Effort, model: string) => JsonObject;
  /** Every assistant message must carry `reasoning_content`. */
  requiresReasoning?: boolean;
  /** No assistant message may carry reasoning. */
  refusesReasoning?: boolean;
  /** The first call of every assistant message must carry a Gemini thought signature. */
  requiresSignature?: boolean;
  refusesStreamOptions?: boolean;
  /** Honours `response_format: json_schema`. */
  enforcesSchema?: boolean;
  /** Takes only a narrow form of JSON Schema for tools. */
  narrowSchemas?: boolean;
  /** Says `insufficient_quota` for a limit that clears within a minute. */
  quotaIsThrottle?: boolean;
  /** Claude models behind it cache only when the request says so. */
  cachesOnRequest?: boolean;
  /** Drops input beyond its context without an error. The value is the fix. */
  truncationFix?: string;
}

/** A known provider. */
export type Preset = ProviderConfig & Quirks;

const thinkingSwitch = (effort: Effort): JsonObject => ({
  thinking: { type: effort === 'none' ? 'disabled' : 'enabled' },
});

const templateSwitch = (effort: Effort): JsonObject =>
  effort === 'none'
    ? { chat_template_kwargs: { enable_thinking: false } }
    : { chat_template_kwargs: { enable_thinking: true }, reasoning_effort: effort };

const openai: Preset = {
  baseUrl: 'https://api.openai.com',
  basePath: '/v1',
  urlVariable: 'OPENAI_BASE_URL',
  keyVariables: ['OPENAI_API_KEY'],
  catalogId: 'openai',
  outputCapField: 'max_completion_tokens',
  enforcesSchema: true,
};

/** Known providers. With no model configured, the first whose key is in the environment is used. */
export const PRESETS: ReadonlyMap<string, Preset> = new Map(
  Object.entries<Preset>({
    openai: { ...openai, defaultModel: 'gpt-5.4-mini' },
    'openai-responses': { ...openai, api: 'responses' },
    anthropic: {
      api: 'anthropic',
      baseUrl: 'https://api.anthropic.com',
      basePath: '/v1',
      urlVariable: 'ANTHROPIC_BASE_URL',
      keyVariables: ['ANTHROPIC_API_KEY'],
      defaultModel: 'claude-sonnet-5-5',
      catalogId: 'anthropic',
      defaultOutputTokens: 32_000,
    },
    google: {
      api: 'google',
      baseUrl: 'https://generativelanguage.googleapis.com',
      basePath: '/v1beta',
      keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
      defaultModel: 'gemini-3.5-flash',
      catalogId: 'google',
    },
    deepseek: {
      baseUrl: 'https://api.deepseek.com',
      keyVariables: ['DEEPSEEK_API_KEY'],
      defaultModel: 'deepseek-flash',
      catalogId: 'deepseek',
      effort: (effort) => ({ ...thinkingSwitch(effort), reasoning_effort: effort === 'none' ? undefined : effort }),
      requiresReasoning: true,
    },
    dashscope: {
      baseUrl: 'https://dashscope.aliyuncs.com',
      basePath: '/compatible-mode/v1',
      keyVariables: ['DASHSCOPE_API_KEY'],
      defaultModel: 'qwen-plus',
      effort: (effort) => ({ enable_thinking: effort !== 'none' }),
      quotaIsThrottle: true,
    },
    moonshot: {
      baseUrl: 'https://api.moonshot.cn',
      basePath: '/v1',
      keyVariables: ['MOONSHOT_API_KEY'],
      defaultModel: 'kimi-k2.6',
      catalogId: 'moonshotai',
      // From K3 on, Kimi always thinks.
      effort: (effort, model) =>
        model.startsWith('kimi-k2')
          ? thinkingSwitch(effort)
          : { reasoning_effort: /medium|high/.test(effort) ? 'high' : 'low' },
      requiresReasoning: true,
      narrowSchemas: true,
    },
    glm: {
      baseUrl: 'https://open.bigmodel.cn',
      basePath: '/api/paas/v4',
      keyVariables: ['ZHIPUAI_API_KEY', 'ZHIPU_API_KEY', 'GLM_API_KEY'],
      defaultModel: 'glm-5.2',
      catalogId: 'zhipuai',
      effort: thinkingSwitch,
    },
    minimax: {
      baseUrl: 'https://api.minimaxi.com',
      basePath: '/v1',
      keyVariables: ['MINIMAX_API_KEY'],
      defaultModel: 'MiniMax-M2.7',
      catalogId: 'minimax',
      outputCapField: 'max_completion_tokens',
      effort: (effort) => (effort === 'none' ? thinkingSwitch(effort) : {}),
    },
    openrouter: {
      baseUrl: 'https://openrouter.ai',
      basePath: '/api/v1',
      keyVariables: ['OPENROUTER_API_KEY'],
      defaultModel: 'openrouter/auto',
      catalogId: 'openrouter',
      effort: (effort) => ({ reasoning: { effort } }),
      cachesOnRequest: true,
      reportsCost: true,
    },
    azure: {
      basePath: '/openai/v1',
      urlVariable: 'AZURE_OPENAI_ENDPOINT',
      keyVariables: ['AZURE_OPENAI_API_KEY'],
      keyHeader: 'api-key',
      catalogId: 'azure',
      outputCapField: 'max_completion_tokens',
      enforcesSchema: true,
    },
    ollama: {
      baseUrl: 'http://127.0.0.1:11434',
      basePath: '/v1',
      enforcesSchema: true,
      truncationFix: 'Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or set num_ctx in a Modelfile.',
    },
    vllm: {
      baseUrl: 'http://127.0.0.1:8000',
      basePath: '/v1',
      keyVariables: ['VLLM_API_KEY'],
      keyOptional: true,
      effort: templateSwitch,
      enforcesSchema: true,
    },
    llamacpp: {
      baseUrl: 'http://127.0.0.1:8080',
      basePath: '/v1',
      keyVariables: ['LLAMA_API_KEY'],
      keyOptional: true,
      effort: templateSwitch,
      enforcesSchema: true,
    },
  }),
);

/** Other names that people know a provider by. */
export const PRESET_ALIASES: ReadonlyMap<string, string> = new Map([
  ['qwen', 'dashscope'],
  ['kimi', 'moonshot'],
  ['zhipu', 'glm'],
  ['gemini', 'google'],
  ['llama.cpp', 'llamacpp'],
]);

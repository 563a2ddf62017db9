import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { ReachError } from '../../../base/error.js';
import { modelFile } from '../hub.js';
import type { Preparing } from '../progress.js';
import { convert, type Recipe } from './convert.js';
import type { GgufValue } from './gguf.js';

const networkSchema = z.object({
  rope_scaling: z.null().optional(),
  max_position_embeddings: z.int(),
  hidden_size: z.int(),
  intermediate_size: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  num_key_value_heads: z.int(),
  rms_norm_eps: z.number(),
  rope_theta: z.number(),
  bos_token_id: z.int(),
  eos_token_id: z.int(),
});

// Granite is Llama's network with four constant factors.
const configSchema = z.discriminatedUnion('model_type', [
  networkSchema.extend({ model_type: z.literal('llama') }),
  networkSchema.extend({
    model_type: z.literal('granite'),
    attention_multiplier: z.number(),
    embedding_multiplier: z.number(),
    residual_multiplier: z.number(),
    logits_scaling: z.number(),
  }),
]);

const byteLevel = z.object({ type: z.literal('ByteLevel') });
const digitsFirst = z.object({ pretokenizers: z.tuple([z.object({ type: z.literal('Digits') }), byteLevel]) });
const merge = z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(' '))]);

const tokenizerSchema = z.object({
  // llama.cpp knows each way of splitting text by the name of a model that uses it.
  pre_tokenizer: z.union([byteLevel.transform(() => 'gpt-2'), digitsFirst.transform(() => 'smollm')]),
  added_tokens: z.array(z.object({ id: z.int(), content: z.string() })),
  model: z.object({ vocab: z.record(z.string(), z.int()), merges: z.array(merge) }),
});

const templateSchema = z.object({ chat_template: z.string() });

type Config = z.infer<typeof configSchema>;

/** What llama.cpp calls each part of a tensor's name. */
const TENSOR_NAMES = [
  ['model.embed_tokens', 'token_embd'],
  ['model.norm', 'output_norm'],
  ['lm_head', 'output'],
  ['model.layers', 'blk'],
  ['input_layernorm', 'attn_norm'],
  ['self_attn.q_proj', 'attn_q'],
  ['self_attn.k_proj', 'attn_k'],
  ['self_attn.v_proj', 'attn_v'],
  ['self_attn.o_proj', 'attn_output'],
  ['post_attention_layernorm', 'ffn_norm'],
  ['mlp.gate_proj', 'ffn_gate'],
  ['mlp.up_proj', 'ffn_up'],
  ['mlp.down_proj', 'ffn_down'],
] as const;

const TOKEN_TYPE = { normal: 1, control: 3 };

/** Downloads the makers' own weights of a SmolLM2 or Granite 3 model, and writes them to `path` as an 8-bit GGUF file. */
export async function convertChatModel(repo: string, path: string, options: Preparing): Promise<void> {
  // The small files come first, so that a model of another kind is refused before its weights are fetched.
  const config = await readJson(repo, 'config.json', configSchema, options);
  const tokenizer = await readJson(repo, 'tokenizer.json', tokenizerSchema, options);
  const template = await readJson(repo, 'tokenizer_config.json', templateSchema, options);
  const metadata = {
    'general.name': repo,
    ...describeNetwork(config),
    ...describeTokenizer(tokenizer, config),
    'tokenizer.chat_template': template.chat_template,
  };
  const recipe: Recipe = {
    metadata,
    place: ({ name, shape }) => ({ name: renamed(name), shape }),
    adjust: ({ name }, weights) => (/attn_[qk]\./.test(name) ? interleaveHeads(weights, config) : weights),
  };
  await convert(repo, path, recipe, options);
}

function renamed(name: string): string {
  return TENSOR_NAMES.reduce((result, [theirs, ours]) => result.replace(theirs, ours), name);
}

/** Rotary embedding turns rows in pairs. The original pairs each head's two halves, and llama.cpp pairs neighbours. */
function interleaveHeads(weights: Float32Array, config: Config): Float32Array {
  const width = config.hidden_size;
  const rows = width / config.num_attention_heads;
  for (let start = 0; start < weights.length; start += rows * width) {
    const head = weights.slice(start, start + rows * width);
    for (let row = 0; row < rows; row++) {
      const from = (row % 2) * (rows / 2) + Math.floor(row / 2);
      weights.set(head.subarray(from * width, (from + 1) * width), start + row * width);
    }
  }
  return weights;
}

function describeNetwork(config: Config): Record<string, GgufValue> {
  const settings: Record<string, GgufValue> = {
    context_length: config.max_position_embeddings,
    embedding_length: config.hidden_size,
    feed_forward_length: config.intermediate_size,
    block_count: config.num_hidden_layers,
    'attention.head_count': config.num_attention_heads,
    'attention.head_count_kv': config.num_key_value_heads,
    'attention.layer_norm_rms_epsilon': { float: config.rms_norm_eps },
    'rope.freq_base': { float: config.rope_theta },
    ...(config.model_type === 'granite' && {
      'attention.scale': { float: config.attention_multiplier },
      embedding_scale: { float: config.embedding_multiplier },
      residual_scale: { float: config.residual_multiplier },
      logit_scale: { float: config.logits_scaling },
    }),
  };
  return {
    'general.architecture': config.model_type,
    'general.quantization_version': 2,
    ...Object.fromEntries(Object.entries(settings).map(([key, value]) => [`${config.model_type}.${key}`, value])),
  };
}

function describeTokenizer(tokenizer: z.infer<typeof tokenizerSchema>, config: Config): Record<string, GgufValue> {
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  for (const { id, content } of tokenizer.added_tokens) tokens[id] = content;
  const types = new Int32Array(tokens.length).fill(TOKEN_TYPE.normal);
  for (const { id } of tokenizer.added_tokens) types[id] = TOKEN_TYPE.control;
  return {
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': tokenizer.pre_tokenizer,
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': types,
    'tokenizer.ggml.merges': tokenizer.model.merges,
    'tokenizer.ggml.bos_token_id': config.bos_token_id,
    'tokenizer.ggml.eos_token_id': config.eos_token_id,
    'tokenizer.ggml.add_bos_token': false,
  };
}

async function readJson<T>(repo: string, name: string, schema: z.ZodType<T>, { signal }: Preparing): Promise<T> {
  const path = await modelFile(repo, name, { signal });
  const parsed = schema.safeParse(JSON.parse(await readFile(path, 'utf8')));
  if (parsed.success) return parsed.data;
  throw new ReachError({
    code: 'local_model_unsupported',
    message: `The repository ${repo} has no GGUF file, and only the SmolLM2 and Granite 3 families are converted from safetensors.`,
    hint: `Name a repository that holds GGUF files. Its name is often ${repo}-GGUF.`,
  });
}

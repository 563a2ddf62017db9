import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { convert } from '../../models/local/convert/convert.js';
import type { GgufTensor, GgufValue } from '../../models/local/convert/gguf.js';
import { modelFile } from '../../models/local/hub.js';

const tokenizerSchema = z.object({
  normalizer: z.object({ normalizers: z.tuple([z.object({ precompiled_charsmap: z.string() })], z.unknown()) }),
  model: z.object({ vocab: z.array(z.tuple([z.string(), z.number()])) }),
});

const WIDTH = 384;
const POSITIONS = 512;
/** XLM-RoBERTa counts positions from 2, and llama.cpp from 0. */
const UNUSED_POSITIONS = 2;

const NETWORK: Record<string, GgufValue> = {
  'general.architecture': 'bert',
  'general.quantization_version': 2,
  'bert.block_count': 6,
  'bert.context_length': POSITIONS,
  'bert.embedding_length': WIDTH,
  'bert.feed_forward_length': 1536,
  'bert.attention.head_count': 12,
  'bert.attention.layer_norm_epsilon': { float: 1e-12 },
  'bert.attention.causal': false,
  // A text's vector is that of its first token.
  'bert.pooling_type': 2,
};

/** What llama.cpp calls each part of a tensor's name. Longer names come before those that they contain. */
const TENSOR_NAMES = [
  ['embeddings.word_embeddings', 'token_embd'],
  ['embeddings.position_embeddings', 'position_embd'],
  ['embeddings.token_type_embeddings', 'token_types'],
  ['embeddings.LayerNorm', 'token_embd_norm'],
  ['encoder.layer', 'blk'],
  ['attention.self.query', 'attn_q'],
  ['attention.self.key', 'attn_k'],
  ['attention.self.value', 'attn_v'],
  ['attention.output.dense', 'attn_output'],
  ['attention.output.LayerNorm', 'attn_output_norm'],
  ['intermediate.dense', 'ffn_up'],
  ['output.dense', 'ffn_down'],
  ['output.LayerNorm', 'layer_output_norm'],
] as const;

const TOKEN_TYPE = { normal: 1, unknown: 2, control: 3 };

/** Writes IBM's own weights of Granite Embedding 107M Multilingual to `path` as an 8-bit GGUF file. */
export async function convertGranite(repo: string, path: string): Promise<void> {
  const tokenizer = tokenizerSchema.parse(JSON.parse(await readFile(await modelFile(repo, 'tokenizer.json'), 'utf8')));
  const metadata = { 'general.name': repo, ...NETWORK, ...describeTokenizer(tokenizer) };
  await convert(repo, path, { metadata, place, adjust }, {});
}

function place(original: { name: string; shape: number[] }): GgufTensor | undefined {
  if (original.name.startsWith('pooler.')) return undefined;
  const name = TENSOR_NAMES.reduce((result, [theirs, ours]) => result.replace(theirs, ours), original.name);
  if (name === 'position_embd.weight') return { name, shape: [POSITIONS, WIDTH], exact: true };
  if (name === 'token_types.weight') return { name, shape: original.shape, exact: true };
  return { name, shape: original.shape };
}

function adjust({ name }: GgufTensor, weights: Float32Array): Float32Array {
  return name === 'position_embd.weight' ? weights.subarray(UNUSED_POSITIONS * WIDTH) : weights;
}

function describeTokenizer({ model, normalizer }: z.infer<typeof tokenizerSchema>): Record<string, GgufValue> {
  const { normal, unknown, control } = TOKEN_TYPE;
  const types = new Int32Array(model.vocab.length).fill(normal);
  types.set([control, control, control, unknown]);
  const characterMap = Buffer.from(normalizer.normalizers[0].precompiled_charsmap, 'base64');
  return {
    // llama.cpp's name for a SentencePiece unigram tokenizer.
    'tokenizer.ggml.model': 't5',
    'tokenizer.ggml.tokens': model.vocab.map(([token]) => token),
    'tokenizer.ggml.scores': Float32Array.from(model.vocab, ([, score]) => score),
    'tokenizer.ggml.token_type': types,
    'tokenizer.ggml.token_type_count': 2,
    'tokenizer.ggml.precompiled_charsmap': new Uint8Array(characterMap),
    'tokenizer.ggml.add_space_prefix': true,
    'tokenizer.ggml.remove_extra_whitespaces': true,
    'tokenizer.ggml.add_bos_token': true,
    'tokenizer.ggml.bos_token_id': 0,
    'tokenizer.ggml.padding_token_id': 1,
    'tokenizer.ggml.eos_token_id': 2,
    'tokenizer.ggml.unknown_token_id': 3,
  };
}

// The GGUF format, version 3: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md

/** A metadata value. A whole number is stored as a u32, and `{ float }` as an f32. */
export type GgufValue =
  string | number | boolean | { float: number } | string[] | Int32Array | Float32Array | Uint8Array;

/** A tensor's entry in the header. A vector is stored as f32, and a matrix as Q8_0. */
export interface GgufTensor {
  name: string;
  /** Outermost dimension first. */
  shape: number[];
  /** Keeps a matrix as f32 too. */
  exact?: true;
}

const VALUE_TYPE = { u8: 0, u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const TENSOR_TYPE = { f32: 0, q8: 8 };
const ALIGNMENT = 32;

/** Q8_0 stores each run of 32 weights as one f16 scale and 32 signed bytes. */
const BLOCK_WEIGHTS = 32;
const BLOCK_BYTES = 34;

/** Everything that comes before the tensors, which must follow in this order, each as `encodeTensor` gives it. */
export function encodeHeader(metadata: Record<string, GgufValue>, tensors: GgufTensor[]): Buffer {
  const entries = Object.entries(metadata);
  const parts = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(entries.length)];
  for (const [key, value] of entries) parts.push(text(key), Buffer.concat(typed(value)));

  let offset = 0;
  for (const tensor of tensors) {
    const { name, shape } = tensor;
    const type = isExact(tensor) ? TENSOR_TYPE.f32 : TENSOR_TYPE.q8;
    parts.push(text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset));
    offset += storedSize(tensor);
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header], aligned(header.length));
}

/** A tensor's weights as they are stored, with padding. */
export function encodeTensor(tensor: GgufTensor, weights: Float32Array): Uint8Array {
  const bytes = new Uint8Array(storedSize(tensor));
  if (isExact(tensor)) new Float32Array(bytes.buffer).set(weights);
  else quantise(weights, bytes);
  return bytes;
}

function quantise(weights: Float32Array, bytes: Uint8Array): void {
  const scales = new Uint16Array(bytes.buffer);
  for (let from = 0, to = 0; from < weights.length; from += BLOCK_WEIGHTS, to += BLOCK_BYTES) {
    let largest = 0;
    for (let i = 0; i < BLOCK_WEIGHTS; i++) largest = Math.max(largest, Math.abs(weights[from + i] as number));
    scales[to / 2] = toHalf(largest / 127);
    const factor = largest === 0 ? 0 : 127 / largest;
    for (let i = 0; i < BLOCK_WEIGHTS; i++)
      bytes[to + 2 + i] = Math.floor((weights[from + i] as number) * factor + 0.5);
  }
}

/** The bits of the nearest half-precision float to a small number that is not negative. */
function toHalf(value: number): number {
  const exponent = Math.max(Math.floor(Math.log2(value)), -14);
  return ((exponent + 14) << 10) + Math.round(value * 2 ** (10 - exponent));
}

function isExact({ exact, shape }: GgufTensor): boolean {
  return exact ?? shape.length === 1;
}

function storedSize(tensor: GgufTensor): number {
  const weights = tensor.shape.reduce((product, length) => product * length);
  return aligned(isExact(tensor) ? weights * 4 : (weights / BLOCK_WEIGHTS) * BLOCK_BYTES);
}

function aligned(size: number): number {
  return Math.ceil(size / ALIGNMENT) * ALIGNMENT;
}

function typed(value: GgufValue): Buffer[] {
  if (typeof value === 'string') return [u32(VALUE_TYPE.string), text(value)];
  if (typeof value === 'number') return [u32(VALUE_TYPE.u32), u32(value)];
  if (typeof value === 'boolean') return [u32(VALUE_TYPE.bool), Buffer.of(Number(value))];
  if ('float' in value) return [u32(VALUE_TYPE.f32), Buffer.from(Float32Array.of(value.float).buffer)];
  if (Array.isArray(value))
    return [u32(VALUE_TYPE.array), u32(VALUE_TYPE.string), u64(value.length), ...value.map(text)];
  const bytes = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  return [u32(VALUE_TYPE.array), u32(elementType(value)), u64(value.length), bytes];
}

function elementType(array: Int32Array | Float32Array | Uint8Array): number {
  if (array instanceof Int32Array) return VALUE_TYPE.i32;
  return array instanceof Float32Array ? VALUE_TYPE.f32 : VALUE_TYPE.u8;
}

function text(value: string): Buffer {
  return Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
}

function u32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}

function u64(value: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
}

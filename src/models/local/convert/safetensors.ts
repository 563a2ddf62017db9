import { open } from 'node:fs/promises';

/** Where one tensor lies in a safetensors file. */
export interface StoredTensor {
  file: string;
  name: string;
  dtype: string;
  shape: number[];
  position: number;
  size: number;
}

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>;

/** Whether a repository's file holds the makers' own weights, or one part of them. */
export function isOriginalWeights(name: string): boolean {
  return /^model(-\d+-of-\d+)?\.safetensors$/.test(name);
}

/** The tensors that a safetensors file holds. */
export async function listTensors(file: string): Promise<StoredTensor[]> {
  const length = Number((await read(file, 0, 8)).readBigUInt64LE());
  const { __metadata__, ...header }: Header = JSON.parse((await read(file, 8, length)).toString());
  return Object.entries(header).map(([name, { dtype, shape, data_offsets: span }]) => {
    return { file, name, dtype, shape, position: 8 + length + span[0], size: span[1] - span[0] };
  });
}

/** The weights of a float32 or bfloat16 tensor. */
export async function readWeights(tensor: StoredTensor): Promise<Float32Array> {
  const { buffer } = await read(tensor.file, tensor.position, tensor.size);
  if (tensor.dtype === 'F32') return new Float32Array(buffer);
  if (tensor.dtype !== 'BF16') throw new Error(`${tensor.name} is stored as ${tensor.dtype}, not BF16 or F32`);
  const halves = new Uint16Array(buffer);
  // A bfloat16 is the upper half of a float32.
  const bits = new Uint32Array(halves.length);
  for (let i = 0; i < halves.length; i++) bits[i] = (halves[i] as number) << 16;
  return new Float32Array(bits.buffer);
}

async function read(path: string, position: number, size: number): Promise<Buffer> {
  const file = await open(path);
  const { buffer, bytesRead } = await file
    .read(Buffer.allocUnsafeSlow(size), 0, size, position)
    .finally(() => file.close());
  if (bytesRead < size) throw new Error('the file ends early');
  return buffer;
}

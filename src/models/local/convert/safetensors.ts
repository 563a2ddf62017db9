import type { FileHandle } from 'node:fs/promises';

/** Where one tensor lies in a safetensors file. */
export interface StoredTensor {
  name: string;
  dtype: string;
  shape: number[];
  position: number;
  size: number;
}

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>;

/** The tensors that a safetensors file holds. */
export async function listTensors(file: FileHandle): Promise<StoredTensor[]> {
  const length = Number((await read(file, 0, 8)).readBigUInt64LE());
  const { __metadata__, ...header }: Header = JSON.parse((await read(file, 8, length)).toString());
  return Object.entries(header).map(([name, { dtype, shape, data_offsets: span }]) => {
    return { name, dtype, shape, position: 8 + length + span[0], size: span[1] - span[0] };
  });
}

/** The weights of a float32 or bfloat16 tensor. */
export async function readWeights(file: FileHandle, tensor: StoredTensor): Promise<Float32Array> {
  const { buffer } = await read(file, tensor.position, tensor.size);
  if (tensor.dtype === 'F32') return new Float32Array(buffer);
  if (tensor.dtype !== 'BF16') throw new Error(`${tensor.name} is stored as ${tensor.dtype}, not BF16 or F32`);
  const halves = new Uint16Array(buffer);
  // A bfloat16 is the upper half of a float32.
  const bits = new Uint32Array(halves.length);
  for (let i = 0; i < halves.length; i++) bits[i] = (halves[i] as number) << 16;
  return new Float32Array(bits.buffer);
}

async function read(file: FileHandle, position: number, size: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafeSlow(size), 0, size, position);
  if (bytesRead < size) throw new Error('the file ends early');
  return buffer;
}

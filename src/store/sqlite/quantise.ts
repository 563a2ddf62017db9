/** The first 768 dimensions are enough for a first pass. */
const MOST_SIGN_BYTES = 96;

/** How many bytes a vector's signs take. */
export function signBytes(vector: Float32Array): number {
  return Math.min(Math.ceil(vector.length / 8), MOST_SIGN_BYTES);
}

/** One bit for each dimension: its sign. */
export function toSigns(vector: Float32Array): Uint8Array {
  return new Uint8Array(signBytes(vector)).map((_, byte) => {
    let bits = 0;
    for (let bit = 0; bit < 8; bit++) bits |= Number((vector[byte * 8 + bit] ?? 0) > 0) << bit;
    return bits;
  });
}

/** One signed byte for each dimension. The scale is not kept, since a cosine does not depend on it. */
export function toBytes(vector: Float32Array): Uint8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return new Uint8Array(vector.length).map((_, dimension) => Math.round(((vector[dimension] ?? 0) / largest) * 127));
}

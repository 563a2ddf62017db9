/** One bit for each dimension: its sign. The number of bits in which two vectors differ follows their angle. */
export function toSigns(vector: Float32Array): Uint8Array {
  const signs = new Uint8Array(Math.ceil(vector.length / 64) * 8);
  vector.forEach((value, dimension) => {
    if (value > 0) signs[dimension >> 3] = (signs[dimension >> 3] ?? 0) | (1 << (dimension & 7));
  });
  return signs;
}

/** One signed byte for each dimension. The scale is not kept, since a cosine does not depend on it. */
export function toBytes(vector: Float32Array): Uint8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return new Uint8Array(vector.length).map((_, dimension) => Math.round(((vector[dimension] ?? 0) / largest) * 127));
}

/** How deep JSON from outside may be. Far deeper, and checking or storing it would overflow the stack. */
export const MOST_NESTING = 64;

/** Whether a value is nested more than `levels` deep, as one that holds itself is. It allocates nothing. */
export function isTooDeep(value: unknown, levels: number = MOST_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) {
    for (const item of value) if (isTooDeep(item, levels - 1)) return true;
    return false;
  }
  for (const key in value) if (isTooDeep(value[key as keyof object], levels - 1)) return true;
  return false;
}

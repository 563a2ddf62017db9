import type { Config } from './schema.js';

const NAMES_CREDENTIAL = /(key|token|secret|password|authorization|cookie)$/i;
/** These hold code and prose, or declare their secrets by name. */
const NO_CREDENTIALS = new Set(['agents', 'tools', 'policy', 'secrets', 'audit', 'model', 'embedder', 'memoryStore']);

/** The keys, tokens and URL passwords that stand in a config. An agent may be able to read the file that has them. */
export function credentialsIn(config: Config): string[] {
  return Object.entries(config).flatMap(([name, value]) => (NO_CREDENTIALS.has(name) ? [] : within(name, value)));
}

function within(name: string, value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.entries(value).flatMap((entry) => within(...entry));
  if (typeof value !== 'string') return [];
  if (NAMES_CREDENTIAL.test(name)) return [value.replace(/^(Bearer|Basic) +/i, '')];
  // With what stands round it, even a short password is no ordinary word.
  return /^[a-z+]+:\/\/[^/@:]*:[^/@]+@/.exec(value) ?? [];
}

import type { Config } from './schema.js';

const NAMES_CREDENTIAL =
  /(key|token|secret|pass(word|wd)?|pwd|credentials?|auth(orization)?|cookie|(\b|_)(pat|ak|sig))$/i;
/** A name and its value within a text: in a URL's query, or an argument such as `--key=…` or `Authorization: …`. */
const NAMED_VALUE = /(?<![\w-])([\w-]+)(?:=|: ?)(?=((?:Bearer |Basic )?[^\s&#]+))/gi;
/** With what stands round it, even a short password is no ordinary word. */
const URL_LOGIN = /\b[a-z][a-z\d+]*:\/\/[^/@:\s]*:[^/@\s]+@/g;
/** These hold code and prose, or declare their secrets by name. */
const NO_CREDENTIALS = new Set(['agents', 'tools', 'policy', 'secrets', 'audit', 'model', 'embedder', 'memoryStore']);

/** The keys, tokens and URL passwords that stand in a config. An agent may be able to read the file that has them. */
export function credentialsIn(config: Config): string[] {
  return Object.entries(config).flatMap(([name, value]) => (NO_CREDENTIALS.has(name) ? [] : within(name, value)));
}

function within(name: string, value: unknown): string[] {
  // In a command line, a value follows its option.
  if (Array.isArray(value)) return value.flatMap((item, at) => within(optionOf(value[at - 1]), item));
  if (typeof value === 'object' && value !== null) return Object.entries(value).flatMap((entry) => within(...entry));
  if (typeof value !== 'string') return [];
  const inner = [...value.matchAll(NAMED_VALUE)].flatMap(([, key = '', text = '']) => credential(key, text));
  return [...credential(name, value), ...inner, ...(value.match(URL_LOGIN) ?? [])];
}

function credential(name: string, value: string): string[] {
  return NAMES_CREDENTIAL.test(name) ? [value.replace(/^(Bearer|Basic) +/i, '')] : [];
}

function optionOf(argument: unknown): string {
  return typeof argument === 'string' && /^-[\w-]+$/.test(argument) ? argument : '';
}

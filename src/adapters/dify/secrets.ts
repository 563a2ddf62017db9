import type { Project } from '../project.js';
import type { Report } from '../report.js';
import { mapTexts } from '../spelling.js';

const NAME =
  '(?:api[_-]?key|access[_-]?key|app[_-]?key|private[_-]?key|secret(?:[_-]?key)?|token|passw(?:or)?d|authorization|cookie)';
const SECRET_NAME = new RegExp(`(?:${NAME}|_key|_pwd)$`, 'i');
const SCHEME = '(?:(?:Bearer|Basic|Token) )?';

/** Keys within a text. Each has what comes before the key, and the key, as its groups. */
const IN_TEXT = [
  new RegExp(`(${NAME}["']?\\s{0,9}[:=]\\s{0,9}["']${SCHEME})((?=[\\w.+/=-]{0,200}\\d)[\\w.+/=-]{6,})(?=["'])`, 'gi'),
  new RegExp(`([?&](?:[\\w-]{0,30}${NAME}|key)=)([\\w.%+/=-]{6,})`, 'gi'),
  /(:\/\/[\w.-]{1,100}:)([^\s@/{]{1,200})(?=@)/g,
  /(\bBearer )((?=[\w.+/=-]{0,200}\d)[\w.+/=-]{12,})/g,
  /(\b)((?:sk|app|dataset|tvly|fc|xox[bp])-(?=[\w-]{0,200}\d)[\w-]{20,}|(?:gh[pos]_|hf_|jina_|AKIA|AIza)[\w-]{16,})/g,
];
const IN_LINES = new RegExp(
  `^( *(?:[\\w-]{0,40}${NAME}|(?:[\\w-]{1,40}-)?key) *: *${SCHEME})([^\\s{][^\\n{]*)$`,
  'gim',
);

const PLACEHOLDER = /\{\{(?: "\{\{" \}\})?secret:(\w+)(?:\|url)?\}\}/g;
/** A key this long is no ordinary word, so it is also taken out wherever else it stands. */
const DISTINCTIVE = 16;

/** The keys of one export. Their values are never written anywhere: each becomes the name of a secret. */
export class Secrets {
  readonly declared: NonNullable<Project['secrets']> = {};
  readonly #names = new Map<string, string>();
  readonly #report: Report;

  constructor(report: Report) {
    this.#report = report;
  }

  /** An export with a placeholder for each key in it. */
  hide<T>(exported: T): T {
    const hidden = mapTexts(exported, (text, path) => this.#hideIn(text, path, exported));
    const distinctive = [...this.#names].filter(([value]) => value.length >= DISTINCTIVE);
    return mapTexts(hidden, (text) =>
      distinctive.reduce((rest, [key, name]) => rest.replaceAll(key, placeholder(name)), text),
    );
  }

  /** Lets the secrets that a tool's arguments name go into those arguments, and to that host. */
  admit(node: string, tool: string, args: Record<string, unknown>, host?: string): void {
    for (const [field, value] of Object.entries(args)) {
      for (const name of secretsIn(value)) {
        const { into = [], hosts = [] } = this.declared[name] ?? {};
        this.declared[name] = {
          into: [...new Set([...into, `${tool}.${field}`])],
          hosts: [...new Set(host ? [...hosts, host] : hosts)],
        };
        const where = tool === 'http_request' && !host ? `, and list its hosts under secrets.${name}.hosts` : '';
        this.#report.need(node, { kind: 'secret', name, hint: `Set the environment variable ${name}${where}.` });
      }
    }
  }

  #hideIn(text: string, path: string[], exported: unknown): string {
    const field = fieldAt(path, exported);
    const isWhole = field.secret || (SECRET_NAME.test(field.name) && /^(?!.*\{\{#)[ -~]+$/.test(text));
    // An export mostly leaves a secret variable empty. Each then needs a stand-in that no text holds.
    if (isWhole) return this.#placeholderFor(text || `\0${field.name}`, field.name);
    const patterns = ['headers', 'params'].includes(field.name) ? [IN_LINES, ...IN_TEXT] : IN_TEXT;
    const hide = (_: string, before: string, key: string): string => before + this.#placeholderFor(key, 'key');
    return patterns.reduce((rest, pattern) => rest.replace(pattern, hide), text);
  }

  /** The prefix keeps an export from naming a variable that this machine already has, such as a provider's key. */
  #placeholderFor(value: string, label: string): string {
    const wanted = `DIFY_${label.toUpperCase().replace(/\W+/g, '_')}`;
    const taken = new Set(this.#names.values());
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`;
    if (!this.#names.has(value)) this.#names.set(value, name);
    return placeholder(this.#names.get(value) as string);
  }
}

/** The names of the secrets that a value mentions. */
export function secretsIn(value: unknown): string[] {
  const names: string[] = [];
  mapTexts(value, (text) => {
    for (const [, name] of text.matchAll(PLACEHOLDER)) names.push(name as string);
    return text;
  });
  return names;
}

/** A text whose secrets are to be filled in encoded for a query or form. */
export function forUrl(text: string): string {
  return text.replace(PLACEHOLDER, '{{secret:$1|url}}');
}

function placeholder(name: string): string {
  return `{{secret:${name}}}`;
}

/** What the text at a path is called. A `value` or `default` goes by the name beside it, or else by the key above it. */
function fieldAt(path: string[], exported: unknown): { name: string; secret?: boolean } {
  if (!['value', 'default'].includes(path.at(-1) ?? '')) return { name: path.at(-1) ?? '' };
  type Holder = Record<string, unknown>;
  const holder = path.slice(0, -1).reduce((value, key) => value[key] as Holder, exported as Holder);
  return {
    name: String(holder.name ?? holder.variable ?? holder.key ?? path.at(-2)),
    secret: holder.value_type === 'secret',
  };
}

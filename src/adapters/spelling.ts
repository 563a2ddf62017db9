/** Words that an expression cannot use for a value of its own. */
const RESERVED = `input context task index last await break case catch class const continue debugger default delete do
else enum export extends false finally for function if import in instanceof let new null return static super switch
this throw true try typeof var void while with yield constructor __proto__`.split(/\s/);

const IDENTIFIER = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;

/** Gives out the names of one workflow's nodes and variables. */
export class Names {
  readonly #taken = new Set(RESERVED);

  /** A name that is as near to a title as a workflow allows, and not yet taken. */
  claim(title: string): string {
    const wanted = identifierOf(title);
    let name = wanted;
    for (let count = 2; this.#taken.has(name); count++) name = `${wanted}_${count}`;
    this.#taken.add(name);
    return name;
  }
}

/** A title with `_` for whatever a name cannot hold. */
export function identifierOf(title: string): string {
  if (IDENTIFIER.test(title)) return title;
  const words = (title.normalize().match(/[\p{L}\p{M}\p{Nd}_]+/gu) ?? ['node']).join('_');
  return IDENTIFIER.test(words) ? words : `_${words.replace(/\P{ID_Continue}/gu, '')}`;
}

/** The expression for a field of a value, however far in. */
export function fieldOf(expression: string, ...path: string[]): string {
  return expression + path.map((key) => (IDENTIFIER.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join('');
}

/** The template that gives an expression's value. */
export function filled(expression: string): string {
  return `{{ ${expression} }}`;
}

/** The template that gives a value as it is, whatever braces it holds. */
export function literal<T>(value: T): T {
  return mapTexts(value, (text) => text.replace(/\{\{+|\{$/g, (braces) => filled(`"${braces}"`)));
}

/** The template for a text in which `pattern` marks the references, with the reference as its one group. */
export function templateOf(text: string, pattern: RegExp, read: (reference: string, before: string) => string): string {
  let before = '';
  const parts = text.split(pattern).map((part, at) => {
    if (at % 2 === 1) return filled(read(part, before));
    before += part;
    return literal(part);
  });
  return parts.join('');
}

/** A value with each text in it changed. `change` also gets the keys that lead to the text. */
export function mapTexts<T>(value: T, change: (text: string, path: string[]) => string, path: string[] = []): T {
  if (typeof value === 'string') return change(value, path) as T;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, part]) => [key, mapTexts(part, change, [...path, key])]);
  return Array.isArray(value) ? (entries.map(([, part]) => part) as T) : Object.fromEntries(entries);
}

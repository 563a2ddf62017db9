import { readFile } from 'node:fs/promises';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { messageOf, ReachError } from '../base/error.js';
import { parseJson } from '../base/json.js';
import { decodeText } from '../documents/decode.js';
import { type Problem, problemsWith } from './parse.js';

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
const SYNTAX_HINT = 'Indent with spaces, not tabs, and put quotes round a value that holds ": ", "#" or "{".';
const INTEGER = /^-?\d+$/;

/** What a Chinese keyboard or a paste leaves in a file, and its author cannot see or does not suspect. */
const SLIPS: [pattern: RegExp, hint: string][] = [
  [/^```/m, 'Remove the lines of ``` that came with the text.'],
  [/^[ -]*[a-z]\w*：/im, 'There is a full-width colon (：) after a key here. Type ":" and a space.'],
  [/(^[ -]*|\S:)[\u00a0\u3000]/m, 'There is a no-break or full-width space here. Type a plain one.'],
];

/** A YAML file that a person wrote, whose every error names the line. */
export class YamlFile {
  readonly #file: string;
  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;
  readonly #retyped = new Set<unknown>();

  private constructor(file: string, text: string) {
    this.#file = file;
    this.#text = text;
    this.#document = parseDocument(text, {
      lineCounter: this.#lines,
      prettyErrors: false,
      merge: true,
      logLevel: 'error',
    });
    // One stray byte in a file that is otherwise ASCII would silently change an instruction or a path.
    const damagedAt = text.indexOf('\ufffd');
    if (damagedAt >= 0) throw this.#errorAtOffset(damagedAt, 'this is not UTF-8 text.', 'Save the file as UTF-8.');
    const [error] = this.#document.errors;
    if (error) throw this.#errorAtOffset(error.pos[0], `${error.message}.`, SYNTAX_HINT);

    visit(this.#document, {
      // As a number, the user `007` would be `7`, and a long id would be rounded.
      Scalar(place, node): void {
        if (typeof node.value !== 'number') return;
        const isRounded = INTEGER.test(node.source ?? '') && !Number.isSafeInteger(node.value);
        if (place === 'key' || isRounded) node.value = node.source;
      },
    });
  }

  static async read(file: string): Promise<YamlFile> {
    const text = await readFile(file)
      .then(decodeText)
      .catch((cause) => {
        const hint = cause instanceof ReachError ? cause.hint : 'Check the path and its permissions.';
        throw new ReachError({ code: 'invalid_config', message: `Cannot read ${file}: ${messageOf(cause)}`, hint });
      });
    return new YamlFile(file, text.replace(/\r\n?/g, '\n'));
  }

  /** Fills in `${NAME}` and `${NAME:-default}`. It is done on parsed values, so a variable's text stays text. */
  substitute(environment: NodeJS.ProcessEnv): void {
    visit(this.#document, {
      Scalar: (key, node) => {
        if (key === 'key' || typeof node.value !== 'string' || !node.value.includes('${')) return;
        node.value = node.value.replace(VARIABLE, (whole, escaped, name, otherwise) => {
          if (escaped) return whole.slice(1);
          const value = environment[name] || (otherwise ?? environment[name]);
          if (value !== undefined) return value;
          const hint = `Set it, or give a default with \${${name}:-value}. For the text itself, write $\${${name}}.`;
          throw this.#errorAtOffset(node.range?.[0], `the environment variable ${name} is not set.`, hint);
        });
      },
    });
  }

  /** Under this top-level key, takes a name with nothing after it for an entry with no settings, not for none. */
  keepEmptyEntries(key: string): void {
    const entries = this.#document.get(key);
    for (const entry of isMap(entries) ? entries.items : []) {
      if (isScalar(entry.value) && entry.value.value === null) entry.value = this.#document.createNode({});
    }
  }

  /** The file's value as it is written, once it is known to fit a schema. A key with no value counts as left out. */
  valid<S extends z.ZodType>(schema: S): z.input<S> {
    for (;;) {
      const value = this.#toValue();
      const problems = problemsWith(schema, value);
      const [first] = problems;
      if (!first) return value as z.input<S>;
      // Last first, since dropping an item of a list moves those after it.
      const mended = problems.toReversed().filter((problem) => this.#mend(problem));
      if (mended.length === 0) throw this.errorAt(first.path, first.message, first.hint);
    }
  }

  /** An error about the value at a path, or the nearest one above it that the file has. */
  errorAt(path: readonly PropertyKey[], message: string, hint: string): ReachError {
    for (let depth = path.length; depth > 0; depth--) {
      const parent = depth === 1 ? this.#document.contents : this.#document.getIn(path.slice(0, depth - 1), true);
      const key = isMap(parent) && parent.items.find((pair) => String(pair.key) === String(path[depth - 1]))?.key;
      const node = key || this.#document.getIn(path.slice(0, depth), true);
      if (isNode(node)) return this.#errorAtOffset(node.range?.[0], message, hint);
    }
    return this.#errorAtOffset(0, message, hint);
  }

  #toValue(): unknown {
    try {
      return this.#document.toJS() ?? {};
    } catch (error) {
      throw this.#errorAtOffset(0, `${messageOf(error)}.`, 'Check the anchors and aliases.');
    }
  }

  /**
   * Mends what is wrong only in form: a key left empty, a text that YAML took for a number (`007`, `1.10`), and a
   * number or boolean that stands in quotes or came from a variable.
   */
  #mend({ path, expected = [] }: Problem): boolean {
    const node = this.#document.getIn(path, true);
    if (!isScalar(node) || this.#retyped.has(node)) return false;
    if (node.value === null) return this.#document.deleteIn(path);

    const retyped = typeof node.value === 'string' ? parseJson(node.value) : node.source;
    if (typeof retyped === 'object' || !expected.includes(typeof retyped)) return false;
    node.value = retyped;
    this.#retyped.add(node);
    return true;
  }

  #errorAtOffset(offset: number | undefined, message: string, hint: string): ReachError {
    const line = this.#lines.linePos(offset ?? 0).line || 1;
    // A slip in the first line of a value is reported at its key, on the line before.
    const { lineStarts } = this.#lines;
    const near = this.#text.slice(lineStarts[line - 1], lineStarts[line + 1]);
    const slip = SLIPS.find(([pattern]) => pattern.test(near))?.[1];
    const placed = `${this.#file}, line ${line}: ${message}`;
    return new ReachError({ code: 'invalid_config', message: placed, hint: slip ? `${slip} ${hint}` : hint });
  }
}

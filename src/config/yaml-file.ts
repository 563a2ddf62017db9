import { readFile } from 'node:fs/promises';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, type Scalar, visit } from 'yaml';
import type { z } from 'zod';
import { messageOf, ReachError } from '../base/error.js';
import { parseJson } from '../base/json.js';
import { decodeText } from '../documents/decode.js';
import { check } from './parse.js';

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
const SYNTAX_HINT = 'Indent with spaces, not tabs, and put quotes round a value that holds ": ", "#" or "{".';

/** A YAML file that a person wrote, whose every error names the line. */
export class YamlFile {
  readonly #file: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;
  readonly #substituted = new Set<unknown>();

  private constructor(file: string, text: string) {
    this.#file = file;
    this.#document = parseDocument(text, {
      lineCounter: this.#lines,
      prettyErrors: false,
      merge: true,
      logLevel: 'error',
    });
    const [error] = this.#document.errors;
    if (error) throw this.#errorAtOffset(error.pos[0], `${error.message}.`, SYNTAX_HINT);
  }

  static async read(file: string): Promise<YamlFile> {
    const text = await readFile(file)
      .then(decodeText)
      .catch((cause) => {
        const hint = cause instanceof ReachError ? cause.hint : 'Check the path and its permissions.';
        throw new ReachError({ code: 'invalid_config', message: `Cannot read ${file}: ${messageOf(cause)}`, hint });
      });
    // One stray byte in a file that is otherwise ASCII would silently change an instruction or a path.
    const damagedAt = text.indexOf('\ufffd');
    const yaml = new YamlFile(file, text.replace(/\r\n?/g, '\n'));
    if (damagedAt < 0) return yaml;
    throw yaml.#errorAtOffset(damagedAt, 'this is not UTF-8 text.', 'Save the file as UTF-8.');
  }

  /** Fills in `${NAME}` and `${NAME:-default}`. It is done on parsed values, so a variable's text stays text. */
  substitute(environment: NodeJS.ProcessEnv): void {
    visit(this.#document, {
      Scalar: (key, node) => {
        if (key === 'key' || typeof node.value !== 'string' || !node.value.includes('${')) return;
        this.#substituted.add(node);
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

  /** The file's value as it is written, once it is known to fit a schema. A key with no value counts as left out. */
  valid<S extends z.ZodType>(schema: S): z.input<S> {
    for (;;) {
      const value = this.#toValue();
      const problem = check(schema, value);
      if ('value' in problem) return value as z.input<S>;
      if (!this.#mend(problem.path, problem.expected)) throw this.errorAt(problem.path, problem.message, problem.hint);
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

  /** Two things are wrong only in form: a key left empty, and a number or boolean that came from a variable. */
  #mend(path: PropertyKey[], expected: string | undefined): boolean {
    const node = this.#document.getIn(path, true) as Scalar | undefined;
    if (!isScalar(node)) return false;
    if (node.value === null) return this.#document.deleteIn(path);

    const typed = this.#substituted.delete(node) ? parseJson(String(node.value)) : undefined;
    if (typed === undefined || typeof typed !== expected) return false;
    node.value = typed;
    return true;
  }

  #errorAtOffset(offset: number | undefined, message: string, hint: string): ReachError {
    const { line } = this.#lines.linePos(offset ?? 0);
    return new ReachError({ code: 'invalid_config', message: `${this.#file}, line ${line || 1}: ${message}`, hint });
  }
}

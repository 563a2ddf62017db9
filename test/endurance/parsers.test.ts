import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readArguments, readJson } from '#internal/agent/read-json.js';
import { Source, soughtUrl, soughtValue } from '#internal/gate/mention.js';
import { fits } from '#internal/gate/pattern.js';
import { parseExpression } from '#internal/orchestration/workflow/expression.js';
import { FUNCTIONS, METHODS } from '#internal/orchestration/workflow/operations.js';
import { template } from '#internal/orchestration/workflow/template.js';

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 500) };
/** At this length, a parser whose cost grows with the square never ends. */
const LONG = 2_000_000;

const holds = (...parts) => fc.assert(fc.property(...parts), RUNS);
const madeOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });
const asJson = (value) => JSON.parse(JSON.stringify(value));

describe('JSON from a model', () => {
  const noise = madeOf('{', '}', '[', ']', '"', '\\', ':', ',', '1', ' ', '\n', '```', 'json', '中');
  const object = fc.dictionary(noise, fc.oneof(noise, fc.jsonValue({ maxDepth: 2 }))).map(asJson);
  const prose = madeOf('Here', ' ', '\n', '。', ':');

  test('is found among prose, in a fence, or encoded twice', async () => {
    await holds(object, prose, prose, fc.constantFrom(0, 2), (value, before, after, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(readJson(before + text + after)).toEqual(value);
      expect(readJson(`${before}{x}\n\`\`\`json\n${text}\n\`\`\`\n${after}`)).toEqual(value);
      expect(readArguments(JSON.stringify(text))).toEqual(value);
    });
  });

  test('is never made of one that was cut', async () => {
    await holds(object, fc.nat(), (value, at) => {
      const text = JSON.stringify(value);
      expect(readArguments(text.slice(0, 1 + (at % (text.length - 1))))).toBeUndefined();
    });
  });

  test('is sought in any text without an error', async () => {
    await holds(noise, (text) => void expect(() => [readArguments(text), readJson(text, '[')]).not.toThrow());
  });

  test.each([
    ['spaces after a value', `Here: {}${' '.repeat(LONG)}.`, {}],
    ['empty lines in a fence', `Here:\n\`\`\`json${'\n'.repeat(LONG)}.`, undefined],
    ['open braces', '{'.repeat(LONG), undefined],
  ])('is read in one pass over endless %s', (_, text, value) => expect(readJson(text)).toEqual(value));
});

describe('a workflow', () => {
  const values = { n: 7, s: 'a,中', none: null, rows: [{ n: 2 }, { n: 1 }], row: { n: 0 } };
  const lookup = (name) => (Object.hasOwn(values, name) ? values[name] : null);
  const one = (...choices) => fc.constantFrom(...choices);
  const spelt = (...parts) =>
    fc.tuple(...parts.map((part) => (typeof part === 'string' ? one(part) : part))).map((texts) => texts.join(''));
  const { source } = fc.letrec((tie) => {
    const inner = tie('source');
    const args = fc.array(fc.oneof(inner, spelt('row => (', inner, ')')), { maxLength: 2 }).map(String);
    return {
      source: fc.oneof(
        { maxDepth: 3 },
        one(...Object.keys(values), '0', '0.5', '1e999', '""', '"__proto__"', 'true', '[]', '[1]'),
        spelt('(', inner, one(...'+ - * / % < == != && || ??'.split(' ')), ' ', inner, ')'),
        spelt('(', one('!', '-'), inner, ')'),
        spelt('({ [', inner, ']: ', inner, ' })'),
        spelt('(', inner, ').', one('n', 'length', 'constructor', '__proto__')),
        spelt(one(...FUNCTIONS.keys()), '(', args, ')'),
        spelt('(', inner, ').', one(...METHODS), '(', args, ')'),
      ),
    };
  });

  /** What a formula gives is recorded, so it must come back the same from the journal. */
  function givesJsonOrFails(formula) {
    const before = asJson(values);
    let value = null;
    try {
      value = formula.evaluate(lookup);
    } catch (error) {
      expect(error.code).toBe('expression_failed');
    }
    expect(asJson([value])).toStrictEqual([value]);
    expect(values).toEqual(before);
  }

  test('expression gives JSON or fails with its own error, and changes nothing', async () => {
    await holds(source, (text) => {
      const { data } = template.safeParse(`{{ ${text} }}`);
      if (data) givesJsonOrFails(data);
    });
  });

  test('template of any text is refused at load, or can be filled in', async () => {
    const text = madeOf('{{', '}}', '{', '}', 'n', 's', '.', '"', '`', '/', '*', '(', ')', '=>', ' ', '\n', '中');
    await holds(text, (written) => {
      const { data, error } = template.safeParse(written);
      if (data) givesJsonOrFails(data);
      else expect(error.issues[0].message).not.toBe('');
    });
  });

  test('expression that is nested absurdly is refused', () => {
    expect(template.safeParse(`{{ ${'('.repeat(LONG)} }}`).success).toBe(false);
    expect(parseExpression(`${'('.repeat(100)}n${')'.repeat(100)}`).evaluate(lookup)).toBe(7);
  });
});

describe('the gate', () => {
  const word = fc.stringMatching(/^[a-z][a-z0-9]{1,7}$/);
  const address = fc.tuple(word, word).map(([name, host]) => `${name}@${host}.example`);
  const url = fc
    .tuple(word, madeOf('a', '/', '茶', '-', '%20', '?q=', '&b='), word)
    .map(([host, middle, end]) => `https://${host}.example/${middle}${end}`);
  const edge = fc.constantFrom('', ' ', '\n', '"', '，', '见', '(', ')');

  test('takes every character of a pattern but * as itself', async () => {
    const text = madeOf('a', '.', '\\', '(', '[', '?', '$', '\n', '中', '😀');
    await holds(text, text, text, (start, middle, end) => {
      expect(fits(`${start}*${end}`, start + middle + end)).toBe(true);
      expect(fits(`${start}x*${end}`, start + middle + end)).toBe(false);
      expect(fits(start, end)).toBe(start === end);
    });
  });

  test('finds a value that stands whole, and never one that is part of a longer one', async () => {
    await holds(address, edge, edge, word, (value, before, after, more) => {
      const standsIn = (text) => soughtValue(value).standsIn(new Source(before + text + after));
      expect(standsIn(value.toUpperCase())).toBe(true);
      expect([more + value, `${more}.${value}`, value + more, `${value}.${more}`].filter(standsIn)).toEqual([]);
    });
  });

  test('finds a URL as it was written, and never one with something added', async () => {
    await holds(url, edge, edge, word, (given, before, after, more) => {
      const source = new Source(before + given + after);
      const stands = (sought) => soughtUrl(sought).standsIn(source);
      expect([given, new URL(given).href].every(stands)).toBe(true);
      expect([given + more, `${given}?${more}`, given.replace('//', `//x${more}.`)].filter(stands)).toEqual([]);
    });
  });

  test('seeks anything in any text without an error', async () => {
    const text = madeOf('http://', 'a', '%', '%E8', '\ud800', '[', '](', '/', '?', '#', 'href=', '"', '&amp;', ' ');
    await holds(text, text, text, (sought, page, base) => {
      for (const seeker of [soughtUrl(sought), soughtValue(sought)]) {
        expect(seeker.standsIn(new Source(page, base))).toBeTypeOf('boolean');
        expect(seeker.isBuiltFrom([page], base)).toBeTypeOf('boolean');
      }
    });
  });
});

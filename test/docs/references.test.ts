import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { PAGES, ROOT } from './pages.js';

/** As GitHub makes it of a heading. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

function resolves(from, href) {
  const [path, anchor] = decodeURI(href).split('#');
  const target = path ? posix.join(posix.dirname(from), path) : from;
  const page = PAGES.find(({ name }) => name === target);
  if (!page || !anchor) return existsSync(join(ROOT, target));
  return page.tokens.some(({ type, text }) => type === 'heading' && anchorOf(text) === anchor);
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const links = PAGES.flatMap(({ name, tokens }) =>
    tokens.filter(({ href }) => href && !/^\w+:/.test(href)).map(({ href }) => [name, href]),
  );
  expect(links).not.toEqual([]);
  expect(links.filter(([name, href]) => !resolves(name, href))).toEqual([]);
});

test('every error code has an entry', () => {
  const source = readdirSync(join(ROOT, 'src'), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => readFileSync(join(ROOT, 'src', name), 'utf8'))
    .join('\n');
  // A code is given as a field, or as the first argument of a function that makes an error.
  const given =
    /\bcode: '([a-z_]+)'|\b\w*(?:[eE]rror|[fF]ail(?:ure|ed)?|[rR]efus(?:al|e)|problem)\(\s*'([a-z]+_[a-z_]+)'/g;
  const codes = new Set([...source.matchAll(given)].map(([, field, argument]) => field ?? argument));
  // This one is zod's, for an issue of our own.
  codes.delete('custom');

  expect(codes).toContain('store_full');
  expect([...codes].filter((code) => !PAGES.some(({ text }) => text.includes(`\`${code}\``)))).toEqual([]);
});

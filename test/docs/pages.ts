import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { marked } from 'marked';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const names = ['README.md', 'README.zh.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];

/** Each page of the manual, with its Markdown tokens at any depth. */
export const PAGES = names
  .filter((name) => name.endsWith('.md'))
  .map((name) => {
    const text = readFileSync(join(ROOT, name), 'utf8');
    const tokens = [];
    marked.walkTokens(marked.lexer(text), (token) => void tokens.push(token));
    return { name, text, tokens };
  });

/** The code blocks in a language. `marks` are the further words after the fence. */
export function snippetsIn(language) {
  return PAGES.flatMap(({ name, text, tokens }) =>
    tokens
      .filter(({ type, lang }) => type === 'code' && lang?.split(' ')[0] === language)
      .map(({ raw, lang, text: code }) => ({
        place: `${name}:${text.slice(0, text.indexOf(raw)).split('\n').length}`,
        marks: lang.split(' ').slice(1),
        code,
      })),
  );
}

import { stemmer } from 'stemmer';
import { head } from '../../base/text.js';
import { STOP_CHARACTERS, STOP_WORDS } from './stop-words.js';

/** Scripts that are written without spaces between words, or that glue endings to them. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;
const RUN = new RegExp(String.raw`([${UNSPACED}]+)|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`, 'gv');
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const ACCENT = /[\u0300-\u036f]/g;

const LONGEST_WORD = 64;
const MOST_QUERY_TERMS = 96;
const MOST_CACHED_WORDS = 20_000;

const cache = new Map<string, string[]>();

/**
 * The terms by which a text is indexed and searched, with repeats. Words lose their case, accents and English
 * endings, and `getUser` also gives its parts. Chinese and the like give each character and each overlapping pair.
 * A term holds only letters, digits and marks, so it is never syntax in a query.
 */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const [run, unspaced] of text.normalize('NFKC').matchAll(RUN)) {
    if (unspaced) addCharacters(run, terms);
    else terms.push(...wordTerms(head(run, LONGEST_WORD)));
  }
  return terms;
}

/** The distinct terms of a query, up to a number that keeps a search quick. */
export function queryTermsOf(query: string): string[] {
  return [...new Set(termsOf(query))].slice(0, MOST_QUERY_TERMS);
}

function addCharacters(run: string, terms: string[]): void {
  let previous = '';
  for (const character of run) {
    const meaningful = !STOP_CHARACTERS.has(character);
    if (previous && (meaningful || !STOP_CHARACTERS.has(previous))) terms.push(previous + character);
    if (meaningful) terms.push(character);
    previous = character;
  }
}

function wordTerms(word: string): string[] {
  const known = cache.get(word);
  if (known) return known;

  const plain = word.normalize('NFD').replace(ACCENT, '');
  const terms = [...new Set([plain, ...plain.split(HUMP)])]
    .map((part) => part.toLowerCase())
    .filter((part) => part && !STOP_WORDS.has(part))
    .map(stemmer);
  if (cache.size >= MOST_CACHED_WORDS) cache.clear();
  cache.set(word, terms);
  return terms;
}

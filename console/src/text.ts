import { CHINESE } from './chinese.js';
import { stored } from './stored.js';

/** A phrase in English. One that has no translation does not compile. */
export type Phrase = keyof typeof CHINESE;

/** The language of the console's own words. */
export const language = stored<'en' | 'zh-CN'>('language', navigator.language.startsWith('zh') ? 'zh-CN' : 'en');

language.subscribe((current) => {
  document.documentElement.lang = current;
});

/** A phrase in the reader's language, with its `{names}` filled in. */
export function t(phrase: Phrase, values: Record<string, string | number> = {}): string {
  const template = language.value === 'en' ? phrase : CHINESE[phrase];
  return template.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** Characters that Markdown would read as syntax where they stand. */
const SYNTAX = /[*`]|\\(?=[!-/:-@[-`{-~]|$)|(?<![\p{L}\p{N}])_|\](?=[(:])|<(?=[a-z/!?])|&(?=#?\w{1,9};)|~(?=~)/giu;

/** A text as Markdown that shows just that text. */
export function escapeMarkdown(text: string): string {
  return text.replace(SYNTAX, '\\$&');
}

/** What a terminal obeys or reorders text by: control characters but for line feed and tab, and direction overrides. */
const OBEYED = /[^\P{Cc}\n\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** The same, and every character that shows as nothing. */
const UNSEEN = /[^\P{Cc}\n]|[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/**
 * Text from a model, a tool or the store, with whatever a terminal would obey spelt out as `\u001b`.
 * Each character is judged alone, so a stream can be made safe piece by piece.
 */
export function safeText(text: string): string {
  return text.replaceAll('\r', '').replace(OBEYED, escaped);
}

/** Like `safeText`, on one line. */
export function safeLine(text: string): string {
  return safeText(text).replace(/\s+/g, ' ').trim();
}

/** JSON that parses to exactly the value, and in which a person sees every character. */
export function safeJson(value: unknown, indent?: number): string {
  return (JSON.stringify(value, undefined, indent) ?? 'null').replace(UNSEEN, escaped);
}

function escaped(character: string): string {
  const units = character.split('').map((unit) => unit.charCodeAt(0).toString(16));
  return units.map((unit) => `\\u${unit.padStart(4, '0')}`).join('');
}

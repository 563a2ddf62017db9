import { cut } from './cut.js';

/** The first `length` UTF-16 units of a text, less one if the cut would split a character. */
export function head(text: string, length: number): string {
  const last = text.charCodeAt(length - 1);
  const splitsPair = last >= 0xd800 && last <= 0xdbff;
  return cut(text, 0, splitsPair ? length - 1 : length);
}

/** The last `length` UTF-16 units of a text. */
export function tail(text: string, length: number): string {
  return cut(text, Math.max(text.length - length, 0), text.length).toWellFormed();
}

/** A text shortened to one line for a message, with an ellipsis where it was cut. */
export function excerpt(text: string, length: number): string {
  const line = head(text, length * 4).replace(/\s+/g, ' ');
  return line.length > length || text.length > length * 4 ? `${head(line, length - 1)}…` : line;
}

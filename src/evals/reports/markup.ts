import type { HtmlEscapedString } from 'hono/utils/html';

/** Markup in which every value has been escaped. */
export type Markup = HtmlEscapedString | Promise<HtmlEscapedString>;

/** Markup as the text of a file, without the characters that XML cannot hold in any form. */
export async function fileText(markup: Markup): Promise<string> {
  return `${String(await markup)
    .toWellFormed()
    .replace(/[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu, '\ufffd')}\n`;
}

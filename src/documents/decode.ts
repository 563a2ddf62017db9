import { decodeBuffer } from 'encoding-sniffer';
import { ReachError } from '../base/error.js';
import { formatOf, type Source } from './format.js';

/** Old pages put their `<meta charset>` after long scripts, well past the standard's first kilobyte. */
const HTML_SNIFF_BYTES = 16_384;
/** Enough for a byte order mark. A `<meta>` in plain text is only text. */
const TEXT_SNIFF_BYTES = 3;
const MAX_DAMAGE = 0.05;

/**
 * Bytes as text, by their byte order mark, the charset of `contentType`, a page's `<meta>`, or else UTF-8.
 * Throws `undecodable_text` rather than give garbage.
 */
export function decodeText(bytes: Uint8Array, options: { contentType?: string; html?: boolean } = {}): string {
  const text = decodeBuffer(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength), {
    transportLayerEncodingLabel: /charset\s*=\s*["']?([\w-]+)/i.exec(options.contentType ?? '')?.[1],
    defaultEncoding: 'utf-8',
    maxBytes: options.html ? HTML_SNIFF_BYTES : TEXT_SNIFF_BYTES,
  });
  return options.html ? text : checkDecoded(text);
}

/** Gives the text back, unless too much of it could not be decoded. */
export function checkDecoded(text: string): string {
  const damaged = text.length - text.replaceAll('\ufffd', '').length;
  if (damaged <= text.length * MAX_DAMAGE) return text;
  throw new ReachError({
    code: 'undecodable_text',
    message: 'The text is not in the encoding that it declares (UTF-8 if it declares none). It may be GBK or Big5.',
    hint: 'Save it as UTF-8, or use another source.',
  });
}

/** The text of a text file or the source of a page, unconverted. Throws `binary_content` for anything else. */
export function sourceText(bytes: Uint8Array, source: Source): string {
  const format = formatOf(bytes, source);
  if (format !== 'text' && format !== 'html') throw notText(bytes, source);
  return decodeText(bytes, { ...source, html: format === 'html' });
}

/** The error for bytes that hold no text. */
export function notText(bytes: Uint8Array, { name, contentType }: Source): ReachError {
  return new ReachError({
    code: 'binary_content',
    message: `This is binary data (${name ?? contentType ?? 'of no stated type'}, ${bytes.length} bytes), not text.`,
    hint: 'Only HTML, PDF, DOCX and plain text can be read.',
  });
}

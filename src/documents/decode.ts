import { decodeBuffer } from 'encoding-sniffer';
import { ReachError } from '../base/error.js';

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

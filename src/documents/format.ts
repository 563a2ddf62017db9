/** The kinds of document. Markdown, JSON, CSV and source code are `text`. */
export type Format = 'html' | 'pdf' | 'docx' | 'text' | 'binary';

/** What is known of some bytes. */
export interface Source {
  /** The file's name or path. */
  name?: string;
  /** The `Content-Type` that they were served with. */
  contentType?: string;
  /** Where they were fetched. Relative links are resolved against it. */
  url?: string;
}

/** Tells the format from the first bytes, then from the type or name. */
export function formatOf(bytes: Uint8Array, { name = '', contentType = '' }: Source): Format {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const start = buffer.toString('latin1', 0, 1024);
  if (/^\s*%PDF-/.test(start)) return 'pdf';
  if (start.startsWith('PK\x03\x04')) return buffer.includes('word/document') ? 'docx' : 'binary';
  const isUtf16 = /^(\xff\xfe|\xfe\xff)/.test(start) || /utf-16/i.test(contentType);
  if (!isUtf16 && start.includes('\0')) return 'binary';
  if (/^(image\/(?!svg)|audio\/|video\/|font\/)/i.test(contentType)) return 'binary';
  if (/html/i.test(contentType) || /\.x?html?$/i.test(name)) return 'html';
  const isUnlabelled = !name && /^$|octet-stream/i.test(contentType);
  return isUnlabelled && /<(!doctype html|html|head|body)[\s>]/i.test(start) ? 'html' : 'text';
}

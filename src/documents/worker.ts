import { useGuarded } from '../base/cut.js';
import { type Failure, failureOf } from '../base/error.js';
import { checkDecoded, decodeText } from './decode.js';
import type { Document } from './document.js';
import type { Source } from './format.js';
import { pageToMarkdown } from './html/page.js';

/** A conversion for a worker thread. */
export interface Job extends Source {
  bytes: Uint8Array;
  format: 'html' | 'pdf' | 'docx';
  /** What no cut may leave a part of. */
  secrets: readonly string[];
}

/** Failures travel as data, because an error loses its class between threads. */
export type Outcome = { document: Document } | { failure: Failure };

/** The entry of a worker thread. */
export default async function work(job: Job): Promise<Outcome> {
  useGuarded(job.secrets);
  try {
    return { document: { format: job.format, ...(await convert(job)) } };
  } catch (error) {
    const hint = `The ${job.format.toUpperCase()} file is damaged or needs a password. Use another copy.`;
    return { failure: failureOf(error, { code: 'document_unreadable', hint }) };
  }
}

async function convert({ bytes, format, contentType, url }: Job): Promise<Omit<Document, 'format'>> {
  if (format === 'pdf') return (await import('./pdf.js')).pdfToText(bytes);
  if (format === 'docx') return { title: '', text: await (await import('./docx.js')).docxToMarkdown(bytes) };
  const page = pageToMarkdown(decodeText(bytes, { contentType, html: true }), url);
  checkDecoded(page.text);
  return page;
}

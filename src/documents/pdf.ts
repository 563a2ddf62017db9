import { extractText, getDocumentProxy, getMeta } from 'unpdf';
import { ReachError } from '../base/error.js';
import type { Document } from './document.js';

/** The text of a PDF, with a blank line between pages. */
export async function pdfToText(bytes: Uint8Array): Promise<Omit<Document, 'format'>> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    const { text: pages } = await extractText(pdf);
    const text = pages.join('\n\n').trim();
    if (!text) throw scanned();
    const { info } = await getMeta(pdf);
    return { title: String(info.Title ?? ''), ...(info.Author && { author: String(info.Author) }), text };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function scanned(): ReachError {
  return new ReachError({
    code: 'document_without_text',
    message: 'The PDF has no text layer; it is probably a scan.',
    hint: 'Run it through OCR first, or use another source.',
  });
}

import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { ReachError } from '../base/error.js';
import type { Document } from './document.js';

/** Without these tables, Chinese or Japanese set in a font that is not embedded would silently vanish. */
const CHARACTER_MAPS = `${resolve(fileURLToPath(import.meta.resolve('pdfjs-dist/cmaps/')))}/`;

/** Stands in for the browser's classes that pdf.js draws with. It makes a few even when it only reads text. */
class NotDrawn {
  scaleSelf(): this {
    return this;
  }

  translateSelf(): this {
    return this;
  }
}

/** Sets globals, so it belongs in a worker thread. */
async function loadPdfJs(): Promise<typeof import('pdfjs-dist/legacy/build/pdf.mjs')> {
  Object.assign(globalThis, { DOMMatrix: NotDrawn, ImageData: NotDrawn, Path2D: NotDrawn });
  // The parser registers itself as it loads, and then runs in this thread.
  await import('pdfjs-dist/legacy/build/pdf.worker.mjs');
  return import('pdfjs-dist/legacy/build/pdf.mjs');
}

/** The text of a PDF, with a blank line between pages. */
export async function pdfToText(bytes: Uint8Array): Promise<Omit<Document, 'format'>> {
  const { getDocument } = await loadPdfJs();
  const task = getDocument({ data: new Uint8Array(bytes), cMapUrl: CHARACTER_MAPS, verbosity: 0 });
  try {
    const pdf = await task.promise;
    const text = await textOf(pdf);
    if (!text) throw scanned();
    const { Title = '', Author } = (await pdf.getMetadata()).info as { Title?: string; Author?: string };
    return { title: Title, ...(Author && { author: Author }), text };
  } finally {
    await task.destroy();
  }
}

async function textOf(pdf: PDFDocumentProxy): Promise<string> {
  const pages: string[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    pages.push(items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join(''));
  }
  return pages.join('\n\n').trim();
}

function scanned(): ReachError {
  return new ReachError({
    code: 'document_without_text',
    message: 'The PDF has no text layer; it is probably a scan.',
    hint: 'Run it through OCR first, or use another source.',
  });
}

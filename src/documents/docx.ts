import mammoth from 'mammoth';
import { toMarkdown } from './html/markdown.js';
import { parseHtml } from './html/tree.js';

/** A Word document as Markdown, without its images. */
export async function docxToMarkdown(bytes: Uint8Array): Promise<string> {
  const convertImage = mammoth.images.imgElement(async () => ({ src: '' }));
  const { value } = await mammoth.convertToHtml({ buffer: Buffer.from(bytes) }, { convertImage });
  return toMarkdown(parseHtml(value), undefined);
}

import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate, inflateRaw } from 'node:zlib';
import { messageOf, ReachError } from '../../base/error.js';

/** The value of `Accept-Encoding` for what `readBody` can decompress. */
export const ACCEPTED_ENCODINGS = 'gzip, deflate, br';

/** Reads and decompresses a response. It stops at `maxBytes`, on the wire and after decompression. */
export async function readBody(stream: Readable, contentEncoding: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
  }
  let body: Buffer = Buffer.concat(chunks, size);
  if (size === 0) return body;
  for (const encoding of contentEncoding.toLowerCase().split(',', 3).reverse()) {
    body = await decompress(body, encoding.trim(), maxBytes).catch((error) => {
      if (error.code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(maxBytes);
      throw new ReachError({
        code: 'response_corrupt',
        message: `The response is not valid ${encoding}: ${messageOf(error)}.`,
        hint: 'The server is at fault. Use another source.',
      });
    });
  }
  return body;
}

async function decompress(body: Buffer, encoding: string, maxOutputLength: number): Promise<Buffer> {
  switch (encoding) {
    case 'gzip':
    case 'x-gzip':
      return promisify(gunzip)(body, { maxOutputLength });
    case 'br':
      return promisify(brotliDecompress)(body, { maxOutputLength });
    case 'deflate':
      // Old servers leave out the zlib header, whose low four bits are always 8.
      return promisify((body.readUInt8(0) & 0x0f) === 8 ? inflate : inflateRaw)(body, { maxOutputLength });
    default:
      return body;
  }
}

function tooLarge(maxBytes: number): ReachError {
  return new ReachError({
    code: 'response_too_large',
    message: `The response is larger than ${maxBytes.toLocaleString('en')} bytes.`,
    hint: 'Ask for a smaller part of it, or use another source.',
  });
}

import type { Message, Part } from '@a2a-js/sdk';
import { ContentTypeNotSupportedError, RequestMalformedError } from '@a2a-js/sdk/errors';
import { decodeText } from '../../documents/decode.js';

/** What a message says, as a task takes it. Throws for a part that no agent could read. */
export function contentOf({ parts, messageId }: Message): { input: string; images: string[] } {
  if (!messageId || parts.length === 0) throw new RequestMalformedError('A message needs a messageId and a part.');
  const images = parts.filter(isImage).map(({ content, mediaType }) => {
    return content?.$case === 'raw' ? `data:${mediaType};base64,${content.value.toString('base64')}` : content?.value;
  });
  const texts = parts.filter((part) => !isImage(part)).map(textOf);
  return { input: texts.length > 0 ? texts.join('\n\n') : '(An image.)', images };
}

function isImage({ content, mediaType }: Part): boolean {
  return mediaType.startsWith('image/') && (content?.$case === 'raw' || content?.$case === 'url');
}

function textOf({ content, mediaType }: Part): string {
  if (!content) throw new RequestMalformedError('A part is empty.');
  // A link is only passed on: it is for the agent's tools to fetch, under the network rules.
  if (content.$case === 'url') return content.value;
  const isText = /^text\/|json\b/.test(mediaType) || (mediaType === '' && content.$case !== 'raw');
  if (!isText) throw new ContentTypeNotSupportedError(`A part of type "${mediaType}" cannot be read.`);
  if (content.$case === 'raw') return decodeText(content.value, { contentType: mediaType });
  return content.$case === 'text' ? content.value : JSON.stringify(content.value);
}

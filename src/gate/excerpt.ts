import { excerpt, head, tail } from '../base/text.js';

/** How much of a result a model gets at once, unless the agent or the tool says otherwise. */
export const RESULT_CHARS = 5000;

const HANDLE_LENGTH = 12;
const TAIL_CHARS = 200;
/** Best first: a paragraph, a line, a sentence, a word. */
const BOUNDARIES = ['\n\n', '\n', '。', '. ', ' '];

/** The short form of an artifact's id, which a model can copy without error. */
export function handleOf(artifact: string): string {
  return artifact.slice(0, HANDLE_LENGTH);
}

/** The start of a text, of at most `maxChars`, ending at the best boundary in its second half. */
export function cutAtBlock(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const start = text.slice(0, maxChars);
  for (const boundary of BOUNDARIES) {
    const at = start.lastIndexOf(boundary);
    if (at >= maxChars / 2) return head(text, at + boundary.length);
  }
  return head(text, maxChars);
}

/** Says how much of a kept text follows `offset`, and how to get it. */
export function readOnMarker(handle: string, offset: number, length: number): string {
  const call = `read_artifact({"handle":"${handle}","offset":${offset}})`;
  return `[${length - offset} more characters. Read on with ${call}, or give it a "query" instead of an offset.]`;
}

/** What a model first gets of a long text, in about `maxChars`: its start, a guide to the rest, and how to read on. */
export function firstPart(text: string, handle: string, maxChars: number): string {
  const guideChars = Math.floor(maxChars / 8);
  const reserved = guideChars + readOnMarker(handle, text.length, text.length * 2).length + 4;
  const start = cutAtBlock(text, Math.max(maxChars - reserved, Math.ceil(maxChars / 2)));
  const guide = outline(text, start.length, guideChars) || ending(text, Math.min(TAIL_CHARS, guideChars));
  return `${start.trimEnd()}\n\n${guide}${readOnMarker(handle, start.length, text.length)}`;
}

/** The Markdown headings after `offset` with their offsets, the highest levels first if not all fit. */
function outline(text: string, offset: number, maxChars: number): string {
  const label = 'Further on, by offset: ';
  const headings = [...text.slice(offset).matchAll(/^(#{1,4}) +(.+)/gm)].map((match) => ({
    at: offset + match.index,
    level: match[1]?.length ?? 0,
    entry: `${offset + match.index} ${excerpt(match[2] ?? '', 60)}`,
  }));

  let room = maxChars - label.length;
  const chosen: typeof headings = [];
  for (const heading of headings.sort((a, b) => a.level - b.level)) {
    room -= heading.entry.length + 2;
    if (room < 0) break;
    chosen.push(heading);
  }
  const entries = chosen.sort((a, b) => a.at - b.at).map(({ entry }) => entry);
  return entries.length > 0 ? `[${label}${entries.join('; ')}]\n` : '';
}

/** Logs and command output have no headings, and often matter most at the end. */
function ending(text: string, maxChars: number): string {
  const label = 'It ends: …';
  const length = maxChars - label.length - 3;
  return length > 0 ? `[${label}${tail(text, length).trim()}]\n` : '';
}

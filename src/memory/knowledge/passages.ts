import { estimateTokenCount } from 'tokenx';
import { excerpt } from '../../base/text.js';

/** With its headings, a passage fits what a small embedding model reads. */
const PASSAGE_TOKENS = 200;
const PASSAGE_LENGTH = 1_500;
const LONGEST_HEADING = 80;

/** Where to cut a text that is too long, gentlest first: paragraphs, lines, sentences, words. */
const CUTS = [/(?<=\n\n)/, /(?<=\n)/, /(?<=[.!?;] |[。！？；])/, /(?<=[ ，、])/];

const HEADING = /^(#{1,6})[ \t]+(\S.*)$/;
const FENCE = /^\s{0,3}(```|~~~)/;

interface Section {
  headings: string[];
  lines: string[];
}

/** Cuts a document into passages. Each starts with the headings above it, so that it makes sense alone. */
export function passagesOf(title: string, text: string): string[] {
  return sectionsOf(text).flatMap(({ headings, lines }) => {
    // A file is often named after its first heading.
    const named = headings[0] === title.replace(/\.\w+$/, '') ? headings : [title, ...headings];
    const trail = [...new Set(named)].filter(Boolean).map((each) => excerpt(each, LONGEST_HEADING));
    const bodies = pack(lines.join('\n'), 0).map((body) => body.trim());
    return bodies.filter(Boolean).map((body) => `${trail.join(' > ')}\n${body}`);
  });
}

function sectionsOf(text: string): Section[] {
  let section: Section = { headings: [], lines: [] };
  const sections = [section];
  let fence: string | undefined;
  for (const line of text.split(/\r\n?|\n/).map((each) => each.trimEnd())) {
    const mark = FENCE.exec(line)?.[1];
    if (mark && (fence ?? mark) === mark) fence = fence ? undefined : mark;
    const [, hashes, heading] = (!fence && HEADING.exec(line)) || [];
    if (!hashes || !heading) {
      section.lines.push(line);
      continue;
    }
    // A heading with nothing under it, not even another, would otherwise be lost.
    if (hashes.length <= section.headings.length) keepBareHeading(section);
    const above = Array.from({ length: hashes.length - 1 }, (_, level) => section.headings[level] ?? '');
    section = { headings: [...above, heading], lines: heading.length > LONGEST_HEADING ? [heading] : [] };
    sections.push(section);
  }
  keepBareHeading(section);
  return sections;
}

function keepBareHeading({ headings, lines }: Section): void {
  if (!lines.some(Boolean)) lines.push(headings.at(-1) ?? '');
}

/** Joins as many pieces as fit into each passage, and cuts a piece that is too long more finely. */
function pack(text: string, level: number): string[] {
  const cut = CUTS[level];
  if (!cut) return text.match(/.{1,150}/gsu) ?? [];
  const passages: string[] = [];
  let passage = '';
  let size = 0;
  for (const piece of text.split(cut)) {
    const pieceSize = sizeOf(piece);
    if (size + pieceSize > 1) {
      passages.push(passage);
      [passage, size] = ['', 0];
    }
    if (pieceSize <= 1) [passage, size] = [passage + piece, size + pieceSize];
    else for (const part of pack(piece, level + 1)) passages.push(part);
  }
  return [...passages, passage];
}

/** The share of a passage that a text takes. */
function sizeOf(text: string): number {
  const byLength = text.length / PASSAGE_LENGTH;
  return byLength > 1 ? byLength : Math.max(byLength, estimateTokenCount(text) / PASSAGE_TOKENS);
}

import { createHmac, scryptSync } from 'node:crypto';
import { escapeMarkdown } from '../base/markdown.js';

/** A shorter word of a secret that has several lines may be a label, which other texts have too. */
const SHORTEST_WORD = 24;

/** One way in which a secret may be written. */
export interface Form {
  text: string;
  /** What takes its place for good. */
  mask: string;
  /** What takes its place where it is to be put back: the mask with a fingerprint. This is a stored format. */
  standIn(): string;
}

/** The forms of a value. `label` is what its masks call it. */
export function formsOf(value: string, label: string): Form[] {
  // A password hash, since the value may be a password. Few runtimes ever need it.
  let key: Buffer | undefined;
  const fingerprint = (text: string): string => {
    key ??= scryptSync(value, 'agent-reach', 16);
    return createHmac('sha256', key).update(text).digest('hex').slice(0, 12);
  };
  return spellingsOf(value).map((text) => ({
    text,
    mask: `[${label}]`,
    standIn: (): string => `[${label}:${fingerprint(text)}]`,
  }));
}

/** A value as it is, in JSON, Markdown, a URL and hex, and in base64 at each of the three places where it can begin. */
function spellingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const inBase64 = [0, 1, 2].flatMap((skip) => {
    const whole = bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3));
    return whole.length < 6 ? [] : [whole.toString('base64'), whole.toString('base64url')];
  });
  const escaped = JSON.stringify(value).slice(1, -1);
  const twice = JSON.stringify(escaped).slice(1, -1);
  const markdown = escapeMarkdown(value);
  const encoded = [
    escaped,
    twice,
    markdown,
    JSON.stringify(markdown).slice(1, -1),
    encodeURIComponent(value),
    bytes.toString('hex'),
    ...inBase64,
  ];
  return [...new Set([value, ...encoded, ...reflowed(value)])];
}

/** A message puts a value on one line, and a search or a read may give only some lines of one such as a private key. */
function reflowed(value: string): string[] {
  const words = value.includes('\n') ? value.split(/\s+/).filter(({ length }) => length >= SHORTEST_WORD) : [];
  return [value.replace(/\s+/g, ' '), ...words];
}

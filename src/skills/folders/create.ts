import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ReachError } from '../../base/error.js';
import { GUIDES } from '../bundle.js';
import { MANIFEST } from './skill.js';

const NAME = /^(?=.{1,64}$)[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u;

const instructions = (name: string): string => `---
name: ${name}
description: Counts the words in a text. Use when asked how long a text is.
---

Call ${name}__count_words with the text, and give the number.
`;

const TOOLS = `version: 0.1.0
tools:
  count_words:
    description: Count the words in a text, in any language.
    input:
      type: object
      properties:
        text: { type: string }
      required: [text]
    module: count-words.js
    tests:
      - args: { text: "One, two, three." }
        expect: { words: 3 }
`;

const MODULE = `export default function countWords({ text }) {
  const segments = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(text);
  return { words: [...segments].filter((segment) => segment.isWordLike).length };
}
`;

/** Writes a new skill into `root`, and gives its folder. */
export async function createSkill(root: string | undefined, name: string): Promise<string> {
  if (root === undefined) throw refusal('The config has no folder for skills.', 'Name one under `skills`.');
  if (!NAME.test(name) || name === GUIDES) {
    throw refusal(`"${name}" cannot be a skill's name.`, 'Use small letters, digits and hyphens, as in word-count.');
  }
  const folder = join(root, name);
  if (existsSync(folder)) throw refusal(`${folder} exists already.`, 'Choose another name.');

  await mkdir(folder, { recursive: true });
  const files = { 'count-words.js': MODULE, [MANIFEST]: TOOLS, 'SKILL.md': instructions(name) };
  for (const [file, text] of Object.entries(files)) await writeFile(join(folder, file), text);
  return folder;
}

function refusal(message: string, hint: string): ReachError {
  return new ReachError({ code: 'invalid_request', message, hint });
}

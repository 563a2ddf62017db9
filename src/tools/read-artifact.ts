import { z } from 'zod';
import { cutAtBlock, RESULT_CHARS, readOnMarker } from '../gate/excerpt.js';
import { defineTool, type Tool, type ToolFailure, toolFailure } from '../gate/tool.js';
import type { Run } from '../task/run.js';

const MOST_CHARS = 20_000;
const MOST_ARCHIVES = 1000;
const CONTINUES = /^\[Continues ([0-9a-f]{12})\]\n/;

/** Reads on in a result that was too long to show, or in turns that were summarised. */
export const readArtifact: Tool = defineTool({
  name: 'read_artifact',
  description: 'Only for an earlier result that was cut short: gives more of it, by query or from an offset.',
  input: z.object({
    handle: z.string().describe('The 12-character code at the end of that result'),
    query: z.string().optional(),
    offset: z.number().min(0).optional(),
    length: z.number().min(1).max(MOST_CHARS).optional(),
  }),
  effect: 'read',
  echoes: true,
  cue: 'read_artifact(',
  maxChars: MOST_CHARS + 500,
  async run({ handle, query, offset = 0, length = RESULT_CHARS }, { run }): Promise<string | ToolFailure> {
    const text = /^[0-9a-f]{12,64}$/.test(handle) ? await run.artifact(handle) : undefined;
    if (text === undefined) {
      return toolFailure('not_found', {
        message: 'No earlier result has that handle.',
        hint: 'Copy a handle exactly. To open a URL or a file, use the tool for that instead.',
      });
    }
    if (!query?.trim()) return readRange(handle, text, Math.floor(offset), Math.floor(length));

    const { findPassages } = await import('./find-passages.js');
    return findPassages(await withEarlier(run, handle, text), query, length);
  },
});

/** Dropped turns as a text to keep. It names the archive before it, so one query searches a whole thread. */
export function archiveOf(turns: string, earlier: string | undefined): string {
  return earlier ? `[Continues ${earlier}]\n${turns}` : turns;
}

function readRange(handle: string, text: string, offset: number, length: number): string | ToolFailure {
  if (offset >= text.length) {
    return toolFailure('not_found', { message: `The text ends at ${text.length}.`, hint: 'You have read all of it.' });
  }
  const part = cutAtBlock(text.slice(offset), length);
  const end = offset + part.length;
  return end < text.length ? `${part.trimEnd()}\n\n${readOnMarker(handle, end, text.length)}` : part;
}

async function withEarlier(run: Run, handle: string, text: string): Promise<Map<string, string>> {
  const texts = new Map([[handle, text]]);
  for (let last = text; texts.size < MOST_ARCHIVES;) {
    const earlier = CONTINUES.exec(last)?.[1];
    if (!earlier) break;
    last = (await run.artifact(earlier)) ?? '';
    texts.set(earlier, last);
  }
  return texts;
}

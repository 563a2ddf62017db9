import { z } from 'zod';
import { ReachError } from '../base/error.js';
import { isJsonObject, parseJson } from '../base/json.js';
import type { Memory } from '../store/memory-store.js';
import { essence, memoryId } from './identity.js';
import { describeIssue, kind, memoryText, name } from './requests.js';

/** The last millisecond of the year 9999. A number below the other bound is a time in seconds, or no time at all. */
const milliseconds = z.int().min(1e11).max(253_402_300_799_999);
const isoTime = z
  .string()
  .transform(asIso)
  .pipe(z.iso.datetime({ offset: true, local: true }))
  .transform(Date.parse);

/** Other fields, such as a search's `score`, are ignored. */
const entry = z.object({
  id: name.nullish(),
  kind: kind.nullish(),
  text: memoryText,
  at: z
    .union([isoTime, milliseconds], 'must be a time such as 2025-03-01T09:30:00Z, or milliseconds since 1970')
    .nullish(),
  source: name.nullish(),
  tainted: z.boolean().nullish(),
  agent: name.nullish(),
  thread: name.nullish(),
  supersededBy: name.nullish(),
});

/** A memory as one line of an export. This is a stored format: add to it, and never change a meaning. */
export function exportLine(memory: Memory): string {
  return `${JSON.stringify({ ...memory, at: new Date(memory.at).toISOString() })}\n`;
}

/** Reads an export, a JSON array of memories, or a list as `--json` prints it. One bad entry refuses the whole. */
export function parseExport(content: string, user: string): Memory[] {
  const now = Date.now();
  const texts = new Map<string, string>();
  return entriesOf(content.replace(/^\ufeff/, '')).map(([place, value]) => {
    if (value === undefined) throw badImport(`${place} is not JSON.`);
    const parsed = entry.safeParse(value);
    if (!parsed.success) throw badImport(`${place}: ${describeIssue(parsed.error)}.`);

    const memory = toMemory(parsed.data, user, now);
    const earlier = texts.get(memory.id) ?? memory.text;
    if (essence(earlier) !== essence(memory.text)) throw badImport(`${place} has the id of an earlier memory.`);
    texts.set(memory.id, memory.text);
    return memory;
  });
}

/** Mends the ways in which databases and spreadsheets write a time that starts with its year. A date alone is local. */
function asIso(time: string): string {
  const [, day = '', clock = '00:00'] = /^(\S{10})(?:[T ](.+))?$/.exec(time.trim()) ?? [];
  return `${day.replace(/[/.]/g, '-')}T${clock.replace(/ ?([+-]\d\d):?(\d\d)?$/, (_, hours, minutes = '00') => `${hours}:${minutes}`)}`;
}

function entriesOf(content: string): [place: string, value: unknown][] {
  const whole = parseJson(content);
  const items = isJsonObject(whole) ? (whole.items ?? [whole]) : whole;
  if (Array.isArray(items)) return items.map((item, index) => [`Entry ${index + 1}`, item]);
  return content
    .split(/\r\n?|\n/)
    .flatMap((line, index): [string, unknown][] =>
      line.trim() ? [[`Line ${index + 1}`, parseJson(line.trim())]] : [],
    );
}

function toMemory(given: z.output<typeof entry>, user: string, now: number): Memory {
  const agent = given.agent ?? undefined;
  const thread = given.thread ?? undefined;
  return {
    id: given.id ?? memoryId(user, agent, thread, given.at ?? undefined, essence(given.text)),
    kind: given.kind ?? 'note',
    text: given.text,
    at: given.at ?? now,
    source: given.source ?? 'import',
    tainted: given.tainted ?? false,
    agent,
    thread,
    supersededBy: given.supersededBy ?? undefined,
  };
}

function badImport(problem: string): ReachError {
  const hint = 'Nothing was imported. Each line must be one JSON object, such as {"text": "Prefers tea"}.';
  return new ReachError({ code: 'invalid_import', message: problem, hint });
}

import { AssertionError } from 'node:assert';
import { readFile } from 'node:fs/promises';
import type { Runtime } from '../runtime/runtime.js';

/** A regression test from a real task: fails, with a diff, unless an exported task replays on a runtime's agents. */
export async function assertReplays(reach: Pick<Runtime, 'replay'>, file: string | URL): Promise<void> {
  const { decodeText } = await import('../documents/decode.js');
  const report = await reach.replay(JSON.parse(decodeText(await readFile(file))));
  if (report.same) return;
  const { path, kind, recorded, now } = report.difference;
  const message = `${file} does not replay: ${kind} at "${path}".`;
  throw new AssertionError({ message, expected: recorded, actual: now, operator: 'deepStrictEqual' });
}

import { guardedSecrets } from '../base/cut.js';
import { head } from '../base/text.js';
import type { Child, Ending } from './launcher.js';
import { breach, type Limits, MB } from './limits.js';

/** How a program ended and what it printed, up to the output limit. */
export interface Exit extends Ending {
  stdout: string;
  stderr: string;
}

/** Feeds a program its input and gathers its output, stopping it if there is too much. */
export async function collect(child: Child, input: string | Uint8Array | undefined, limits: Limits): Promise<Exit> {
  let room = Math.floor(limits.outputMb * MB);
  const [stdout = [], stderr = []] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    stream.on('data', (chunk: Buffer) => {
      if (room > 0) chunks.push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) child.stop('outputMb');
    });
    return chunks;
  });
  child.stdin.end(input);

  const ending = await child.ended;
  // A short program can be gone before its last output is counted.
  if (room < 0) ending.stopped ??= breach('outputMb', limits);
  const textOf = room < 0 ? cutShort : String;
  return { ...ending, stdout: textOf(Buffer.concat(stdout)), stderr: textOf(Buffer.concat(stderr)) };
}

/** Output that was cut short may end in the start of a secret, so as much goes as the longest could have left. */
function cutShort(output: Buffer): string {
  const text = String(output);
  const longest = Math.max(0, ...guardedSecrets().map(({ length }) => length));
  return head(text, Math.max(text.length - longest, 0));
}

import { createInterface, type Interface } from 'node:readline';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';

/** Input that arrives within this time was already there, or is one paste. */
const BURST_MS = 30;

interface Asking {
  signal: AbortSignal;
  /** Earlier entries for the arrow keys, newest first. The new one is added. */
  history?: string[];
  /** Drops what was typed before the prompt, so that nobody answers a question that they have not seen. */
  fresh?: boolean;
}

/** Reads one entry at the terminal; a paste of several lines is one. Gives nothing on Ctrl-D or once `signal` aborts. */
export async function ask(prompt: string, { signal, history, fresh }: Asking): Promise<string | undefined> {
  const reader = createInterface({ input: process.stdin, output: process.stderr, prompt, history, signal });
  // The terminal is in raw mode meanwhile, so Ctrl-C comes as a key and not as a signal.
  reader.on('SIGINT', () => process.emit('SIGINT'));
  const lines: string[] = [];
  let listening = !fresh;
  let open = true;

  const entry = new Promise<string | undefined>((resolve) => {
    reader.on('line', async (line) => {
      if (!listening) return;
      const count = lines.push(line);
      await sleep(BURST_MS);
      if (lines.length === count && reader.line === '') resolve(lines.join('\n'));
    });
    reader.on('close', () => {
      open = false;
      resolve(lines.length > 0 && !signal.aborted ? lines.join('\n') : undefined);
    });
  });

  if (fresh) await readTypedAhead(reader);
  listening = true;
  if (open) reader.prompt();

  const text = await entry;
  reader.close();
  if (text === undefined) process.stderr.write('\n');
  return text;
}

async function readTypedAhead(reader: Interface): Promise<void> {
  await sleep(BURST_MS);
  // On a busy machine the time can pass without input having been polled once.
  await setImmediate();
  if (reader.line !== '' && !process.stdin.isPaused()) reader.write('\n');
}

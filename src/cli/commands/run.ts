import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { usageError } from '../exit.js';
import { followTask } from '../follow.js';
import { addRequestOptions, type RequestOptions } from '../options.js';
import { type RuntimeSession, withRuntime } from '../session.js';

/** `reach run` */
export function define(command: Command): void {
  addRequestOptions(command).argument('<task...>', 'what to do, or - to read it from stdin').action(withRuntime(run));
}

async function run(session: RuntimeSession<RequestOptions>, words: string[]): Promise<void> {
  const { agent, model, thread, user } = session.options;
  const given = words.join(' ');
  const input = given === '-' ? await readStdin(session.signal) : given;
  if (input.trim() === '') throw usageError('The task is empty.', 'Say what to do: reach run "Summarise notes.txt"');

  const handle = await session.reach.submit({ input, agent, model, thread, user });
  session.print(await followTask(session, handle), '');
}

async function readStdin(signal: AbortSignal): Promise<string> {
  const { decodeText } = await import('../../documents/decode.js');
  return decodeText(await buffer(addAbortSignal(signal, process.stdin)));
}

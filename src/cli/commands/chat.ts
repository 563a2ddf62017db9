import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import type { Task } from '../../index.js';
import { EXIT } from '../exit.js';
import { followTask } from '../follow.js';
import { addRequestOptions, type RequestOptions } from '../options.js';
import { ask } from '../prompt.js';
import { safeLine } from '../safe-text.js';
import { type RuntimeSession, shellWord, withRuntime } from '../session.js';

/** `reach chat` */
export function define(command: Command): void {
  addRequestOptions(command)
    .addHelpText('after', '\nEnd with /exit or Ctrl-D. Without a terminal, each line of stdin is a message.')
    .action(withRuntime(chat));
}

async function chat(session: RuntimeSession<RequestOptions>): Promise<void> {
  const { reach, screen, options, signal } = session;
  const { agent, model, user, thread = `chat-${randomUUID().slice(0, 8)}` } = options;
  if (session.interactive) screen.aside('Type a message. End with /exit or Ctrl-D.');

  const items: Task[] = [];
  for await (const input of session.interactive ? typed(signal) : piped(signal)) {
    if (input.trim() === '/exit') break;
    if (input.trim() === '') continue;
    const task = await followTask(session, await reach.submit({ input, agent, model, user, thread }));
    items.push(task);
    // The next message would answer or withdraw what the task waits for, though it was written without seeing that.
    if (task.status === 'waiting' || signal.aborted) break;
  }

  const flags = Object.entries({ agent, model, user, thread }).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name} ${shellWord(value)}`],
  );
  if (items.length > 0) screen.aside(safeLine(`To carry on: ${session.commandLine(`chat ${flags.join(' ')}`)}`));
  // Nobody saw a failure go by, so a later success must not hide it.
  if (!session.interactive && items.some(({ status }) => status === 'failed')) process.exitCode ||= EXIT.failed;
  session.print({ items, next: null }, '');
  process.stdin.destroy();
}

async function* typed(signal: AbortSignal): AsyncGenerator<string> {
  const history: string[] = [];
  for (;;) {
    const input = await ask('> ', { signal, history });
    if (input === undefined) return;
    yield input;
  }
}

async function* piped(signal: AbortSignal): AsyncGenerator<string> {
  const { checkDecoded } = await import('../../documents/decode.js');
  for await (const line of createInterface({ input: process.stdin, signal })) yield checkDecoded(line);
}

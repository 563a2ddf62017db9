import type { Command } from 'commander';
import { isJsonObject, parseJson } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import type { Actor } from '../../index.js';
import { EXIT, failureText, usageError } from '../exit.js';
import { table, valueText } from '../format.js';
import { type RuntimeSession, withRuntime } from '../session.js';

/** `reach tools` */
export function define(tools: Command): void {
  tools
    .command('list')
    .description('List the tools')
    .option('--agent <name>', 'only those that this agent holds')
    .action(withRuntime(list));
  tools
    .command('call <name> [arguments]')
    .description('Call a tool through the gate, with a JSON object of arguments')
    .option('--agent <name>', "call it with this agent's grants")
    .option('--user <id>', 'call it as this user (default: local)')
    .action(withRuntime(call));
}

async function list(session: RuntimeSession<Actor>): Promise<void> {
  const items = await session.reach.tools.list({ agent: session.options.agent });
  const text = table(
    items,
    { NAME: (tool) => tool.name, DESCRIPTION: (tool) => excerpt(tool.description, 100) },
    'There are no tools.',
  );
  session.print({ items, next: null }, text);
}

async function call(session: RuntimeSession<Actor>, name: string, json = '{}'): Promise<void> {
  const args = parseJson(json);
  if (!isJsonObject(args)) {
    const hint = `Quote them for your shell, as in: reach tools call read_file '{"path": "notes.txt"}'`;
    throw usageError(`The arguments are not a JSON object: ${excerpt(json, 100)}`, hint);
  }

  const { agent, user } = session.options;
  const result = await session.reach.tools.call(name, args, { agent, user });
  if (result.status === 'ok') return session.print(result, valueText(result.data));
  session.print(result, '');
  session.screen.note(failureText(result.error));
  process.exitCode = EXIT.failed;
}

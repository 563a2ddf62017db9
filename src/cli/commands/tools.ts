import type { Command } from 'commander';
import { excerpt } from '../../base/text.js';
import type { Actor, ToolInfo } from '../../index.js';
import { EXIT, failureText } from '../exit.js';
import { problemsText, table, valueText } from '../format.js';
import { toolArguments } from '../options.js';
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
  tools
    .command('search <query>')
    .description('Find tools as a model does')
    .option('--agent <name>', 'only those that this agent holds')
    .action(withRuntime(search));
  tools.command('servers').description('Start the MCP servers, and say how each is').action(withRuntime(servers));
  tools.command('login <server>').description('Log in to an MCP server by OAuth').action(withRuntime(login));
}

async function list(session: RuntimeSession<Actor>): Promise<void> {
  printTools(session, await session.reach.tools.list({ agent: session.options.agent }), 'There are no tools.');
}

async function search(session: RuntimeSession<Actor>, query: string): Promise<void> {
  printTools(session, await session.reach.tools.search(query, { agent: session.options.agent }), 'No tool matches.');
}

async function servers(session: RuntimeSession): Promise<void> {
  const items = await session.reach.tools.servers();
  const text = table(
    items,
    {
      NAME: (each) => each.name,
      STATUS: (each) => each.status,
      PROTOCOL: (each) => each.protocol,
      TOOLS: (each) => each.tools.length,
    },
    'There are no MCP servers. Add them under `mcpServers` in reach.yaml.',
  );
  session.print({ items, next: null }, text + problemsText(items));
}

async function login(session: RuntimeSession, name: string): Promise<void> {
  const server = await session.reach.tools.login(name, (url) => session.screen.note(`Open this to log in:\n${url}`));
  session.print(server, `Logged in.${problemsText([server])}`);
}

function printTools(session: RuntimeSession, items: ToolInfo[], empty: string): void {
  const text = table(
    items,
    { NAME: (tool) => tool.name, DESCRIPTION: (tool) => excerpt(tool.description, 100) },
    empty,
  );
  session.print({ items, next: null }, text);
}

async function call(session: RuntimeSession<Actor>, name: string, json = '{}'): Promise<void> {
  const args = toolArguments(json, 'tools call');
  const { agent, user } = session.options;
  const result = await session.reach.tools.call(name, args, { agent, user });
  if (result.status === 'ok') return session.print(result, valueText(result.data));
  session.print(result, '');
  session.screen.note(failureText(result.error));
  process.exitCode = EXIT.failed;
}

import { type Command, InvalidArgumentError } from 'commander';
import { isJsonObject, type JsonObject, parseJson } from '../base/json.js';
import { excerpt } from '../base/text.js';
import { usageError } from './exit.js';

/** What `addRequestOptions` adds. */
export interface RequestOptions {
  agent?: string;
  model?: string;
  thread?: string;
  user?: string;
}

/** Adds the options of a command that starts tasks. */
export function addRequestOptions(command: Command): Command {
  return command
    .option('--agent <name>', 'the agent, if there are several')
    .option('--model <provider/name>', 'the model, in place of the configured one')
    .option('--thread <id>', 'the conversation to start or carry on')
    .option('--user <id>', 'whose task it is (default: local)');
}

/** Parses an option's value as a whole number above zero. */
export function positiveInteger(value: string): number {
  if (!/^[1-9]\d{0,14}$/.test(value)) throw new InvalidArgumentError('Expected a whole number above zero.');
  return Number(value);
}

/** Makes the parser of an option whose value is a whole number in a range. */
export function between(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

/** Gathers the values of an option that may be repeated. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Parses a tool's arguments as they were typed after `command`, such as `tools call`. */
export function toolArguments(json: string, command: string): JsonObject {
  const args = parseJson(json);
  if (isJsonObject(args)) return args;
  const hint = `Quote them for your shell, as in: reach ${command} read_file '{"path": "notes.txt"}'`;
  throw usageError(`The arguments are not a JSON object: ${excerpt(json, 100)}`, hint);
}

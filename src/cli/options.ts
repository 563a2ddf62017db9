import { type Command, InvalidArgumentError } from 'commander';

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

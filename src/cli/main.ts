#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { COMMANDS } from './commands.js';
import { reportError } from './exit.js';

const { version, description } = createRequire(import.meta.url)('../../package.json');

const program = new Command('reach')
  .description(description)
  .version(version)
  .option('--config <file>', 'a YAML file, or a JS or TS module (default: reach.yaml, if there is one)')
  .option('--json', 'print one JSON value on stdout')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride();

// A reader that has seen enough, such as `head`, is no reason to fail or to stop a task.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') throw error;
  });
}

try {
  for (const { name, summary, load } of COMMANDS) {
    const command = program.command(name).description(summary);
    if (process.argv.includes(name)) (await load()).define(command);
  }
  await program.parseAsync();
} catch (error) {
  reportError(error, process.argv.includes('--json'));
}

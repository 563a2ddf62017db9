import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { messageOf } from '../../base/error.js';
import { usageError } from '../exit.js';
import { safeText } from '../safe-text.js';
import { action, type Session } from '../session.js';

const STARTER = `# Everything here is optional. \${NAME} reads the environment.

# Without a model, Agent-Reach takes a provider whose key is in the environment, or else a local model.
# model: gateway/some-model
# providers:
#   gateway: { baseUrl: "https://gateway.example.com/v1", apiKey: "\${GATEWAY_KEY}" }

agents:
  assistant:
    instructions: Use your tools to find things out and to act; do not guess. Answer in the user's language.
    tools: [read_file, write_file, list_files, webpage_to_markdown, ask_user]
    memory: true
    limits: { steps: 15 }
`;

/** `reach init` */
export function define(command: Command): void {
  command.action(action(init));
}

async function init(session: Session): Promise<void> {
  const config = resolve(session.options.config ?? 'reach.yaml');
  try {
    await mkdir(dirname(config), { recursive: true });
    await writeFile(config, STARTER, { flag: 'wx' });
    await ignoreData(join(dirname(config), '.gitignore'));
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST' && syscall === 'open') {
      throw usageError(`${config} exists already, and was left as it is.`, 'Edit it, or delete it to start again.');
    }
    throw usageError(`Cannot start a project here: ${messageOf(error)}`, 'Go to a folder that you can write to.');
  }
  const next = session.commandLine('run "Save a greeting to hello.txt"');
  session.print({ config }, safeText(`Wrote ${config}. Try:\n  ${next}`));
}

/** The data folder holds every conversation and key, so it must not be committed by accident. */
async function ignoreData(gitignore: string): Promise<void> {
  const ignored = await readFile(gitignore, 'utf8').catch(() => '');
  if (/^\/?\.reach\/?\s*$/m.test(ignored)) return;
  await appendFile(gitignore, ignored === '' || ignored.endsWith('\n') ? '.reach\n' : '\n.reach\n');
}

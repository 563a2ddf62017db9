import type { Command } from 'commander';
import { type Imported, type Project, writeProject } from '../../adapters/project.js';
import type { ToolNames } from '../../adapters/tool-names.js';
import { EXIT, usageError } from '../exit.js';
import { repeated } from '../options.js';
import { safeText } from '../safe-text.js';
import { action, type Session, shellWord } from '../session.js';

interface Options {
  out?: string;
  tool?: string[];
}

type Convert = (path: string, toolNames: ToolNames) => Promise<Project>;

/** `reach import` */
export function define(command: Command): void {
  const from = (usage: string, description: string, load: () => Promise<Convert>): void => {
    command
      .command(usage)
      .description(description)
      .option('--out <folder>', "a new or empty folder for the project (default: the agent's name)")
      .option('--tool <theirs=ours>', 'call one of your tools in place of one of theirs; may be repeated', repeated)
      .action(action(async (session: Session<Options>, path: string) => convert(session, path, await load())));
  };
  from('dify <file>', 'Convert an app that Dify exported', async () => {
    return (await import('../../adapters/dify/index.js')).convertDify;
  });
  from('crewai <folder>', 'Convert a crew, from its YAML or JSONC files', async () => {
    return (await import('../../adapters/crewai/index.js')).convertCrew;
  });
}

async function convert(session: Session<Options>, path: string, converter: Convert): Promise<void> {
  const { out, tool = [] } = session.options;
  const project = await converter(path, Object.fromEntries(tool.map(pairOf)));
  const imported = await writeProject(project, out ?? project.agent);
  const run = session.commandLine(`run --config ${shellWord(imported.config)} --agent ${shellWord(imported.agent)} …`);
  const verdict = imported.runnable ? `Run it with: ${run}` : 'It is not runnable until what is unsupported is mended.';
  session.print(imported, safeText([...sectionsOf(imported), verdict].join('\n\n')));
  if (!imported.runnable) process.exitCode = EXIT.failed;
}

function pairOf(written: string): [string, string] {
  const [theirs, ours] = written.split('=');
  if (theirs && ours) return [theirs, ours];
  throw usageError(`--tool ${written} does not name two tools.`, 'Write it as --tool theirs=ours.');
}

function sectionsOf({ files, unsupported, needs, notes }: Imported): string[] {
  const sections = {
    Wrote: files,
    Unsupported: unsupported.map(({ node, reason }) => `${node}: ${reason}`),
    Needs: needs.map(({ kind, name, nodes, hint }) => `${kind} ${name} (${nodes.join(', ')}): ${hint}`),
    Notes: notes.map(({ node, note }) => `${node}: ${note}`),
  };
  return Object.entries(sections)
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => [title, ...lines].join('\n  '));
}

import { existsSync } from 'node:fs';
import { z } from 'zod';
import { failureOf, ReachError } from '../../base/error.js';
import { type Assessment, type Caller, defineTool, type Tool, type ToolContext } from '../../gate/tool.js';
import type { Exit } from '../../sandbox/collect.js';
import { fileError } from '../../sandbox/files/file-error.js';
import type { Files } from '../../sandbox/files/files.js';
import type { Program } from '../../sandbox/program.js';
import type { Client, Sandboxes } from '../../sandbox/sandboxes.js';
import { patienceMs, withOutput } from './stopped.js';

/** What the tools that run programs need. */
export interface ProgramServices {
  files: Files;
  sandboxes: Sandboxes;
  /** The allow list of `run_command`. */
  commands?: readonly string[];
}

const COMMANDS = 'ls cat head tail wc sort uniq cut grep find sed awk diff cp mkdir rm tar zip unzip jq git'.split(' ');

const inputs = z.array(z.string()).max(50).optional().describe('Project files to read, by their absolute paths');

/** Makes `run_command`. */
export function runCommandTool(services: ProgramServices): Tool {
  const { commands = COMMANDS } = services;
  return defineTool({
    name: 'run_command',
    description:
      'Run a command in the workspace, with no network and no shell (no pipes or wildcards). It needs approval, ' +
      `so prefer the file tools. Commands: ${commands.join(', ')}.`,
    input: z.object({
      command: z.string(),
      args: z.array(z.string()).optional(),
      stdin: z.string().optional(),
      inputs,
    }),
    effect: 'dangerous',
    echoes: true,
    timeoutMs: patienceMs(services.sandboxes),
    async assess(request, caller): Promise<Assessment> {
      if (commands.includes(request.command)) return assess(services, request, caller);
      const message = `"${request.command}" is not an allowed command.`;
      const hint = `Give one of these as \`command\`, and each argument apart in \`args\`: ${commands.join(', ')}.`;
      return { refusal: { code: 'command_not_allowed', message, hint } };
    },
    run: (request, context) => run(services, request, context),
    toText: exitText,
  });
}

/** Makes `run_python`. */
export function runPythonTool(services: ProgramServices): Tool {
  const input = z.object({ code: z.string().min(1), inputs });
  const requestOf = ({ code, inputs }: z.infer<typeof input>): Request => ({
    command: 'python3',
    args: ['-'],
    stdin: code,
    inputs,
  });
  return defineTool({
    name: 'run_python',
    description:
      'Run a Python 3 script in the workspace, with no network, and get what it prints. Use it for data and for ' +
      'binary files. It needs approval, so for plain calculation use run_code.',
    input,
    effect: 'dangerous',
    echoes: true,
    timeoutMs: patienceMs(services.sandboxes),
    assess: (args, caller) => assess(services, requestOf(args), caller),
    run: (args, context) => run(services, requestOf(args), context),
    toText: exitText,
  });
}

interface Request {
  command: string;
  args?: string[];
  stdin?: string;
  inputs?: string[];
}

async function assess({ files, sandboxes }: ProgramServices, request: Request, caller: Caller): Promise<Assessment> {
  try {
    projectInputs(files, request, caller);
    await sandboxes.requirePrograms();
    const reason = `It runs ${request.command} in a sandbox, where it can change or delete anything in the workspace.`;
    return { reason, command: commandLine(request) };
  } catch (error) {
    return { refusal: failureOf(error, { code: 'sandbox_unavailable', hint: 'Tell the user.' }) };
  }
}

/** As a shell would take it, so that no two requests read alike. Input counts, as it may be the program itself. */
export function commandLine({ command, args = [], stdin }: Request): string {
  const quoted = (word: string): string =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const line = [command, ...args].map(quoted).join(' ');
  return stdin ? `${line} <<< ${quoted(stdin)}` : line;
}

function run({ files, sandboxes }: ProgramServices, request: Request, context: ToolContext): Promise<Exit> {
  const { command, args, stdin } = request;
  return runProgram({ command, args, stdin, readOnly: projectInputs(files, request, context) }, sandboxes, context);
}

/** Runs a program in a sandbox. It throws if the program is missing or passes a limit, but not if it fails. */
export async function runProgram(
  program: Program & { stdin?: string },
  sandboxes: Sandboxes,
  client: Client,
): Promise<Exit> {
  const { command } = program;
  const exit = await sandboxes.run(program, client);
  if (exit.stopped) throw new ReachError(withOutput(exit.stopped, exit.stdout + exit.stderr));
  if (exit.exitCode === 127 && exit.stderr.includes(`failed to execute ${command}:`)) {
    const hint = `Do it another way, or ask the user to install ${command} for the whole system.`;
    throw new ReachError({ code: 'command_not_found', message: `${command} is not installed in the sandbox.`, hint });
  }
  return exit;
}

/** The workspace is there anyway. The project is not, as searching all of it for keys would slow every run. */
function projectInputs(files: Files, { inputs = [] }: Request, caller: Caller): string[] {
  if (inputs.length === 0) return [];
  const view = files.viewOf(caller);
  const places = inputs.map((path) => view.locate(path, 'read'));
  const missing = places.find(({ path }) => !existsSync(path));
  if (missing) throw fileError({ code: 'ENOENT' }, missing.name);
  return places.filter(({ area }) => area === 'project').map(({ path }) => path);
}

/** How a program ended, as a model reads it. */
export function exitText({ exitCode, stdout, stderr }: Exit): string {
  // Given bare output, a small model runs the program again.
  const ending = exitCode === 0 ? 'It ran successfully.' : `Exit code ${exitCode}.`;
  const printed = stdout ? `It printed:\n${stdout}` : 'It printed nothing.';
  return `${ending} ${printed}${stderr && `\nstderr:\n${stderr}`}`;
}

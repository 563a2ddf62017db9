import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { didYouMean } from '../../base/nearest.js';
import { withoutInvisible } from '../../gate/hidden.js';
import { type Assessment, defineTool, type Tool } from '../../gate/tool.js';
import { insidePath } from '../../sandbox/mounts.js';
import { commandLine, exitText, runProgram } from '../../tools/code/programs.js';
import { patienceMs } from '../../tools/code/stopped.js';
import { GUIDES, toolName } from '../bundle.js';
import { interpreterOf } from '../executors/interpreters.js';
import type { Placed, Skill, SkillHost } from './skill.js';

const LISTED_FILES = 100;
/** Instructions are to be read whole. */
const MOST_CHARS = 100_000;

const noInput = z.object({});
const fileInput = z.object({ file: z.string().optional().describe('Leave out at first') });
const scriptInput = z.object({
  script: z.string(),
  args: z.array(z.string()).optional(),
  stdin: z.string().optional(),
});

/** The tool by which a model reads a skill. Until it is called, the prompt has only the name and description. */
export function guideTool({ skill, copy }: Placed, own: readonly Tool[]): Tool {
  const name = toolName(GUIDES, skill.name);
  return defineTool({
    name,
    description: `Instructions: ${skill.description}`,
    input: skill.files.length > 0 ? fileInput : noInput,
    effect: 'read',
    // The operator installed these words for the model to follow.
    trusted: true,
    maxChars: MOST_CHARS,
    async run({ file }: { file?: string }): Promise<string> {
      if (!file || /^skill\.md$/i.test(file)) {
        return (await readFile(join(copy, '..', 'instructions.md'), 'utf8')) + contents(name, skill, own);
      }
      const { sourceText } = await import('../../documents/decode.js');
      const bytes = await readFile(join(copy, fileAmong(skill.files, file)));
      return withoutInvisible(sourceText(bytes, { name: file }));
    },
  });
}

function contents(guide: string, { files }: Skill, own: readonly Tool[]): string {
  const shallowFirst = files.toSorted((a, b) => a.split('/').length - b.split('/').length);
  const listed = shallowFirst.slice(0, LISTED_FILES).join(', ') + (files.length > LISTED_FILES ? ', …' : '');
  const tools = own.length > 0 ? `\n\nThis skill's tools: ${own.map(({ name }) => name).join(', ')}` : '';
  return files.length > 0 ? `${tools}\n\nIts files, which ${guide} gives by \`file\`: ${listed}` : tools;
}

/** The tool that runs a skill's scripts, if it has any that are not its typed tools'. */
export function scriptTools({ skill, copy }: Placed, { sandboxes }: SkillHost): Tool[] {
  const typed = Object.values(skill.tools).map(({ script, module }) => script ?? module);
  // In a skill with typed tools, other code outside `scripts` is what those import.
  const scripts = skill.files.filter(
    (file) => interpreterOf(file) && !typed.includes(file) && (typed.length === 0 || file.startsWith('scripts/')),
  );
  if (scripts.length === 0) return [];

  const name = toolName(skill.name, 'run');
  const tool = defineTool({
    name,
    description: `Run a script that ${toolName(GUIDES, skill.name)} names, in the workspace.`,
    input: scriptInput,
    effect: 'dangerous',
    echoes: true,
    timeoutMs: patienceMs(sandboxes),
    async assess({ script, args = [], stdin }): Promise<Assessment> {
      const file = fileAmong(scripts, script);
      await sandboxes.requirePrograms();
      return {
        command: commandLine({ command: name, args: [file, ...args], stdin }),
        reason: `It runs ${file} in a sandbox, where it can change or delete anything in the workspace.`,
      };
    },
    run({ script, args = [], stdin }, context) {
      const file = fileAmong(scripts, script);
      const root = insidePath(copy);
      const program = { command: interpreterOf(file) as string, args: [`${root}/${file}`, ...args], stdin };
      return runProgram(
        { ...program, env: { SKILL_DIR: root, PYTHONPATH: root }, readOnly: [copy] },
        sandboxes,
        context,
      );
    },
    toText: exitText,
  });
  return [tool];
}

/** Only a name from the skill's own listing is ever opened. Instructions often give a file's name alone, or in capitals. */
function fileAmong(files: readonly string[], given: string): string {
  const wanted = given.replace(/^\.\//, '');
  const alike = files.filter((file) =>
    [file, basename(file)].some((name) => name.toLowerCase() === wanted.toLowerCase()),
  );
  const file = files.includes(wanted) ? wanted : alike.length === 1 ? alike[0] : undefined;
  if (file) return file;
  throw new ReachError({
    code: 'file_not_found',
    message: 'The skill has no such file.',
    hint: didYouMean(given, files),
  });
}

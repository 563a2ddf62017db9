import type { Command } from 'commander';
import { excerpt } from '../../base/text.js';
import type { SkillInfo, SkillReport } from '../../index.js';
import { EXIT } from '../exit.js';
import { counted, problemsText, table } from '../format.js';
import { safeLine } from '../safe-text.js';
import { type RuntimeSession, shellWord, withRuntime } from '../session.js';

/** `reach skills` */
export function define(skills: Command): void {
  skills.command('list').description('List the skills, and say why any has failed').action(withRuntime(list));
  skills
    .command('test [name]')
    .description('Run the cases of one skill or of all, live ones too')
    .action(withRuntime(test));
  skills.command('new <name>').description('Make a working skill with a test').action(withRuntime(create));
}

async function list(session: RuntimeSession): Promise<void> {
  const items = await session.reach.skills.list();
  const text = table(
    items,
    { NAME: (skill) => skill.name, STATUS: statusText, DESCRIPTION: (skill) => excerpt(skill.description, 80) },
    `There are no skills. Make one with: ${session.commandLine('skills new NAME')}`,
  );
  session.print({ items, next: null }, text + problemsText(items));
}

function statusText({ status, failure }: SkillInfo): string {
  return status === 'ready' && failure ? 'ready (earlier version)' : status;
}

async function test(session: RuntimeSession, name?: string): Promise<void> {
  const items = await session.reach.skills.test(name);
  const lines = items.flatMap(resultLines).map(safeLine);
  const failed = items.filter(({ failure, results }) => failure || results.some((result) => result.failure));
  const summary = `${counted(items.length, 'skill')} tested, ${failed.length} failed.`;
  const problems = failed.flatMap((skill) => {
    const cases = skill.results.filter(({ failure }) => failure);
    return (cases.length > 0 ? cases : [skill]).map(({ failure }) => ({ name: skill.name, failure }));
  });
  session.print({ items, next: null }, [...lines, summary].join('\n') + problemsText(problems));
  if (failed.length > 0) process.exitCode = EXIT.failed;
}

function resultLines({ name: skill, results }: SkillReport): string[] {
  return results.map(
    ({ tool, name, live, failure }) =>
      `${failure ? 'FAIL' : 'pass'} ${skill}: ${tool}, ${name}${live ? ' (live)' : ''}`,
  );
}

async function create(session: RuntimeSession, name: string): Promise<void> {
  const folder = await session.reach.skills.create(name);
  const next = session.commandLine(`skills test ${shellWord(name)}`);
  const lines = [
    `Made ${folder}. Edit it, then run: ${next}`,
    `An agent that lists its \`tools\` gets it once you add "${name}" to that list.`,
  ];
  session.print({ name, folder }, lines.map(safeLine).join('\n'));
}

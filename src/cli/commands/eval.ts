import { type Command, Option } from 'commander';
import { PARAPHRASES } from '../../evals/paraphrase.js';
import { add, vary } from '../eval/cases.js';
import { resume, run } from '../eval/run.js';
import { compare, list, remove, review, show } from '../eval/runs.js';
import { between, positiveInteger } from '../options.js';
import { action, withRuntime } from '../session.js';

const MOST_REPEATS = 100;

/** `reach eval` */
export function define(evals: Command): void {
  defineRunning(evals);
  defineReading(evals);
  evals
    .command('add <task> [suite]')
    .description('Turn a task into a case (default suite: evals.yaml)')
    .option('--id <name>', "the case's id")
    .option('--contains <text...>', 'what a right answer holds')
    .option('--rubric <text>', 'what a judge model is to look for')
    .action(withRuntime(add));
  evals
    .command('vary <suite> <case>')
    .description('Have a model reword a case, to tell a rare failure from a systematic one')
    .option('--count <number>', 'how many paraphrases', between(PARAPHRASES.least, PARAPHRASES.most), PARAPHRASES.usual)
    .option('--model <provider/name>', 'the model that writes them')
    .action(action(vary));
}

function defineRunning(evals: Command): void {
  const concurrency = new Option('--concurrency <number>', 'trials at once (default: 4)').argParser(positiveInteger);
  withReports(evals.command('run <suite>', { isDefault: true }))
    .description('Run a YAML suite, or `bundled`. The word `run` can be left out')
    .option('--agent <name>', "the agent, in place of the suite's")
    .option('--model <provider/name>', "the model, in place of every agent's")
    .option('--judge <provider/name>', 'the model that reads rubrics')
    .option('--only <id-or-tag...>', 'run only these cases')
    .option('--repeats <number>', "trials of each case (default: the suite's, or 5)", between(1, MOST_REPEATS))
    .option('--label <text>', 'a name for the run, such as a commit')
    .addOption(concurrency)
    .action(action(run));
  withReports(evals.command('resume <run>'))
    .description('Run the trials that a run lacks, and those that failed through the environment')
    .addOption(concurrency)
    .action(action(resume));
}

function defineReading(evals: Command): void {
  evals
    .command('list')
    .description('List runs, newest first')
    .option('--limit <number>', 'how many', positiveInteger, 20)
    .option('--after <run>', 'start after this one')
    .action(action(list));
  withReports(evals.command('show <run> [trial]'))
    .description('Show a run, or the checks and trace of one of its trials')
    .option('--whole', 'do not shorten inputs and outputs')
    .action(action(show));
  withReports(evals.command('compare <before> <after>'))
    .description('Compare two runs, each given by id, label or JSON file, and fail on a real regression')
    .action(action(compare));
  evals
    .command('review <run> [trial] [verdict]')
    .description('Show the judged trials that wait for a person, or give one the verdict `pass` or `fail`')
    .action(action(review));
  evals.command('delete <run>').description('Remove a run and its traces').action(action(remove));
}

function withReports(command: Command): Command {
  return command.option('--html <file>', 'write a self-contained report').option('--junit <file>', 'write JUnit XML');
}

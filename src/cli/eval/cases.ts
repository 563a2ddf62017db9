import type { CaseOptions } from '../../evals/case-from-task.js';
import { addCase, caseFromTask, loadSuite, paraphrase, setParaphrases } from '../../evals/index.js';
import { selectCases } from '../../evals/load-suite.js';
import { loadConfig, type Progress } from '../../index.js';
import { usageError } from '../exit.js';
import { safeLine, safeText } from '../safe-text.js';
import { type RuntimeSession, type Session, shellWord } from '../session.js';

/** `reach eval add` */
export async function add(session: RuntimeSession<CaseOptions>, taskId: string, file = 'evals.yaml'): Promise<void> {
  const { reach, options } = session;
  const written = await caseFromTask(reach, taskId, options);
  await addCase(file, written, (await reach.task(taskId).get()).agent);
  const text = `Added ${written.id} to ${file}. It holds what the task read, so look it over before you share it.`;
  session.print({ file, case: written }, safeText(`${text}\n${runHint(session, file, written.id)}`));
}

/** `reach eval vary` */
export async function vary(
  session: Session<{ count: number; model?: string }>,
  file: string,
  id: string,
): Promise<void> {
  const original = selectCases(await loadSuite(file), [id]).find((each) => each.id === id && !each.variantOf);
  const request = original?.input.at(-1)?.say;
  if (request === undefined) throw usageError(`"${id}" is a tag or a paraphrase.`, "Give a case's own id.");

  const config = await loadConfig(session.options.config);
  const { count, model = config.model } = session.options;
  const onProgress = (progress: Progress): void => session.screen.progress(progress);
  const paraphrases = await paraphrase({ ...config, model, onProgress }, request, count);
  await setParaphrases(file, id, paraphrases);
  const lines = [
    ...paraphrases.inputs.map((input) => `- ${input}`),
    `These are model-labelled, by ${paraphrases.model}. Check in ${file} that each asks for the same thing.`,
    runHint(session, file, id),
  ];
  session.print(paraphrases, lines.map(safeLine).join('\n'));
}

function runHint(session: Session, file: string, id: string): string {
  return `To run it: ${session.commandLine(`eval ${shellWord(file)} --only ${shellWord(id)}`)}`;
}

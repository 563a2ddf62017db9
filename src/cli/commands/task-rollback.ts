import { EXIT } from '../exit.js';
import { callText } from '../format.js';
import { safeLine } from '../safe-text.js';
import type { RuntimeSession } from '../session.js';

/** `reach tasks rollback`. It exits with 1 if anything that the task did still stands. */
export async function rollback(session: RuntimeSession, id: string): Promise<void> {
  const report = await session.reach.task(id).rollback();
  const lines = [
    ...report.undone.map(({ tool, args }) => `Undone: ${callText(tool, args)}`),
    ...report.remaining.map(({ tool, args, reason }) => `Not undone: ${callText(tool, args)}\n  ${safeLine(reason)}`),
  ];
  session.print(report, lines.join('\n') || 'The task changed nothing.');
  if (report.remaining.length > 0) process.exitCode = EXIT.failed;
}

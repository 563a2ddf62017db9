import type { Command } from 'commander';
import { ReachError } from '../../base/error.js';
import type { Check } from '../../index.js';
import { EXIT, exitStatusOf } from '../exit.js';
import { safeText } from '../safe-text.js';
import { action, type Session } from '../session.js';

const MARKS: Record<Check['status'], string> = { ok: '✓', warn: '!', fail: '✗' };

/** `reach doctor` */
export function define(command: Command): void {
  command.action(action(doctor));
}

async function doctor(session: Session): Promise<void> {
  const items = await examine(session);
  const width = Math.max(...items.map(({ name }) => name.length));
  const lines = items.map(({ name, status, detail, hint }) => {
    const finding = (hint ? `${detail}\n${hint}` : detail).replaceAll('\n', `\n${' '.repeat(width + 4)}`);
    return `${MARKS[status]} ${name.padEnd(width)}  ${finding}`;
  });
  session.print({ items, next: null }, safeText(lines.join('\n')));
  if (items.some(({ status }) => status === 'fail')) process.exitCode ??= EXIT.failed;
}

/** A runtime that cannot even be opened is a finding like any other. */
async function examine(session: Session): Promise<Check[]> {
  try {
    const reach = await session.openRuntime();
    return await reach.doctor().finally(() => reach.close());
  } catch (error) {
    if (!(error instanceof ReachError)) throw error;
    process.exitCode = exitStatusOf(error);
    const name = error.code.startsWith('store_') ? 'store' : 'config';
    return [{ name, status: 'fail', detail: error.message, hint: error.hint }];
  }
}

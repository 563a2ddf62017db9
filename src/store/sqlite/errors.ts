import { messageOf, ReachError } from '../../base/error.js';

const UNWRITABLE = {
  code: 'store_unwritable',
  hint: 'Give this user write access to the data folder, or set `data` to a folder that it can write.',
};
const FULL = { code: 'store_full', hint: 'Free some disk space, then resume the task.' };
const DAMAGED = {
  code: 'store_damaged',
  hint: 'Restore the data folder from a backup, or move it aside to start with an empty one.',
};

/** By SQLite's primary result code. */
const KNOWN: Record<number, { code: string; hint: string }> = {
  5: { code: 'store_busy', hint: 'Another program is holding the store. Close it and try again.' },
  8: UNWRITABLE,
  10: { code: 'store_failed', hint: 'Check the disk and its free space, then resume the task.' },
  11: DAMAGED,
  13: FULL,
  14: UNWRITABLE,
  26: DAMAGED,
};

/** Names the cause and the fix where the user can do something about an error of SQLite's or the file system's. */
export function storeError(error: unknown, file: string): unknown {
  const { errcode, syscall, code } = error as NodeJS.ErrnoException & { errcode?: number };
  const ofFileSystem = code === 'ENOSPC' || code === 'EDQUOT' ? FULL : UNWRITABLE;
  const known = syscall ? ofFileSystem : KNOWN[(errcode ?? 0) & 0xff];
  if (!known) return error;
  return new ReachError({ ...known, message: `Cannot use the store ${file}: ${messageOf(error)}.` }, { cause: error });
}

/** The error for damage that SQLite would not notice. */
export function damaged(file: string, reason: string): ReachError {
  return new ReachError({ ...DAMAGED, message: `Cannot use the store ${file}: ${reason}.` });
}

/** Whether another connection holds a lock that was needed. */
export function isBusy(error: unknown): boolean {
  return (((error as { errcode?: number }).errcode ?? 0) & 0xff) === 5;
}

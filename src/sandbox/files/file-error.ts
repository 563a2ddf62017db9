import { ReachError } from '../../base/error.js';
import { codeOf } from './paths.js';

const KNOWN: Record<string, [code: string, cause: string, hint: string]> = {
  ENOENT: ['file_not_found', 'does not exist', 'Use list_files to see what is there.'],
  EISDIR: ['not_a_file', 'is a folder or a device, not a file', 'Name a file; list_files shows what a folder holds.'],
  ENOTDIR: ['not_a_folder', 'uses a file as if it were a folder', 'Check each part of the path with list_files.'],
  EEXIST: ['file_exists', 'already exists', 'Choose another name, or delete what is there first.'],
  ENOTEMPTY: ['folder_not_empty', 'is a folder that still holds files', 'Delete what is in it first.'],
  EXDEV: ['other_disk', 'is on another disk', 'Write a copy there, then delete the original.'],
  ELOOP: ['bad_path', 'is a link that leads nowhere or has just changed', 'Name the file itself.'],
  ENAMETOOLONG: ['bad_path', 'is too long a name', 'Use a shorter name.'],
  ERR_INVALID_ARG_VALUE: ['bad_path', 'holds a character that no file name can', 'Use a plain name.'],
  EACCES: ['file_forbidden', 'is closed to this program by the system', 'Ask the user to change its permissions.'],
  ENOSPC: ['disk_full', 'does not fit on the disk', 'Ask the user to free some space.'],
};

/** A system error about the file `name`, in words that a model can act on and without the host's paths. */
export function fileError(error: unknown, name: string): unknown {
  const code = codeOf(error);
  if (error instanceof ReachError || code === undefined) return error;
  const [ours, cause, hint] = KNOWN[code] ?? ['file_failed', `could not be used (${code})`, 'Tell the user.'];
  return new ReachError({ code: ours, message: `"${name}" ${cause}.`, hint }, { cause: error });
}

import { readFile, writeFile } from 'node:fs/promises';
import { messageOf } from '../base/error.js';
import { usageError } from './exit.js';

/** Reads the JSON in a file that a command was given. `hint` says what the file should be. */
export async function readJsonFile(file: string, hint: string): Promise<unknown> {
  const { decodeText } = await import('../documents/decode.js');
  try {
    return JSON.parse(decodeText(await readFile(file)));
  } catch (error) {
    throw usageError(`Cannot read ${file}: ${messageOf(error)}`, hint);
  }
}

/** Writes an export. It holds users' content, so only its owner may read it, and it never replaces a file. */
export async function writeExport(file: string, content: string | AsyncIterable<string>): Promise<void> {
  await writeFile(file, content, { flag: 'wx', mode: 0o600 }).catch((error) => {
    // An error of the source is not the file's fault.
    if (!('syscall' in error)) throw error;
    throw usageError(`Cannot write ${file}: ${messageOf(error)}`, 'Name a new file in a folder that exists.');
  });
}

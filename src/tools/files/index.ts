import type { Tool } from '../../gate/tool.js';
import type { Files } from '../../sandbox/files/files.js';
import { listFilesTool } from './list-files.js';
import { readFileTool } from './read-file.js';
import { writeFileTool } from './write-file.js';

/** The built-in tools that work on files. */
export function fileTools(files: Files): Tool[] {
  return [readFileTool, writeFileTool, listFilesTool].map((make) => make(files));
}

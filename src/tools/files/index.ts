import type { Tool } from '../../gate/tool.js';
import type { Files } from '../../sandbox/files/files.js';
import { deleteFileTool } from './delete-file.js';
import { editFileTool } from './edit-file.js';
import { listFilesTool } from './list-files.js';
import { moveFileTool } from './move-file.js';
import { readFileTool } from './read-file.js';
import { searchFilesTool } from './search-files.js';
import { writeFileTool } from './write-file.js';

const MAKERS = [
  readFileTool,
  writeFileTool,
  editFileTool,
  listFilesTool,
  searchFilesTool,
  moveFileTool,
  deleteFileTool,
];

/** The built-in tools that work on files. */
export function fileTools(files: Files): Tool[] {
  return MAKERS.map((make) => make(files));
}

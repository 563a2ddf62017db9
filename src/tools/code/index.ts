import type { Tool } from '../../gate/tool.js';
import { type ProgramServices, runCommandTool, runPythonTool } from './programs.js';
import { runCodeTool } from './run-code.js';

/** The built-in tools that run code, each in a sandbox. */
export function codeTools(services: ProgramServices): Tool[] {
  return [runCodeTool(services.sandboxes), runCommandTool(services), runPythonTool(services)];
}

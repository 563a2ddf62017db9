import { extname } from 'node:path';

const INTERPRETERS = new Map([
  ['.py', 'python3'],
  ['.sh', 'bash'],
  ['.js', 'node'],
  ['.mjs', 'node'],
  ['.cjs', 'node'],
  ['.ts', 'node'],
  ['.mts', 'node'],
]);

/** The command that runs a script, if it is of a kind that can be run. */
export function interpreterOf(file: string): string | undefined {
  return INTERPRETERS.get(extname(file));
}
